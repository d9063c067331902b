# Each folder's .mk file defines phony test-* targets and adds them to TESTS.
TESTS :=
HARNESS := $(call objects,tests/support/harness.c)
CHECKS := $(call objects,tests/support/check.c)
CUNIT_LIBS ?= -lcunit
# What starts a test program, such as qemu-aarch64.
RUN ?=

include $(wildcard tests/*/*.mk)

.PHONY: test $(TESTS)
test: all
	@sh tests/support/summarize.sh $(BUILD)/test.log $(MAKE) --no-print-directory --keep-going $(TESTS)
