# A provider that uses only the public headers, in a program without libasyncgen-durable.
include tests/support/support.mk

PROVIDER_SOURCES := $(wildcard tests/durable/provider/*.c)
PROVIDER_SUITE := $(BUILD)/tests/durable/provider/suite

$(call stubs,tests/durable/provider/kept.h,tests/durable/provider/kept.ini,$(PROVIDER_SOURCES) tests/faults/stored/stored.c \
	tests/runtime/programs/metrics.c)

$(PROVIDER_SUITE): $(call objects,$(PROVIDER_SOURCES)) $(call stub_objects,tests/durable/provider/kept.h) \
	$(HARNESS) $(CHECKS) $(SUPPORT) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(STATIC_LIB) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

test-durable-provider: $(PROVIDER_SUITE)
	$(RUN) $< $(ONLY)

TESTS += test-durable-provider
SANITIZED_TESTS += test-durable-provider
