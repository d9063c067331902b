# The POSIX back end, run on Linux. For example: make test-posix POSIX_TESTS=test-policy
POSIX_DIR := $(BUILD)/posix
POSIX_TESTS ?= test-runtime test-policy test-property test-faults test-faults-stored test-process \
	test-links test-origins test-durable-store test-durable-calls

.PHONY: test-posix
test-posix: $(ASYNCGEN) $(STATIC_LIB) $(DURABLE_STATIC_LIB)
	$(MAKE) --no-print-directory OS=posix BUILD=$(POSIX_DIR) COMPILED=$(COMPILED) ASYNCGEN=$(ASYNCGEN) \
		runtime durable $(POSIX_TESTS)
	sh tests/cross/imports.sh $(abspath $(BUILD)/lib $(POSIX_DIR)/lib)

CI_TESTS += test-posix
