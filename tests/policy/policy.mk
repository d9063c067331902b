# Retries, timeouts, limits, keys, priorities and cron. ONLY=word selects tests or files.
include tests/support/support.mk

POLICY_SOURCES := $(wildcard tests/policy/*.c)
POLICY_SUITE := $(BUILD)/tests/policy/suite

$(call stubs,tests/policy/calls.h,tests/policy/policy.ini,$(POLICY_SOURCES))
$(call objects,$(POLICY_SOURCES)): private PART_FLAGS += $(if $(SANITIZE)$(RUN),-DTESTS_ARE_SLOW) \
	$(if $(findstring thread,$(SANITIZE))$(RUN),-DTESTS_CANNOT_FORK_WITH_THREADS)

$(POLICY_SUITE): $(call objects,$(POLICY_SOURCES)) $(call stub_objects,tests/policy/calls.h) \
	$(HARNESS) $(CHECKS) $(SUPPORT) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(STATIC_LIB) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

.PHONY: test-policy
test-policy: $(POLICY_SUITE)
	$(RUN) $< $(ONLY)

TESTS += test-policy
SANITIZED_TESTS += test-policy
