# The runtime through its public headers and generated stubs. ONLY=word selects tests or files.
include tests/support/support.mk

SUITE_DIR := $(BUILD)/tests/runtime
SUITE_SOURCES := $(wildcard tests/runtime/*.c tests/runtime/programs/*.c)
SUITE_FIXTURE := $(call objects,tests/runtime/fixture.c) $(HARNESS) $(CHECKS)
SUITE_WORK := $(call objects,tests/runtime/work.c) $(call stub_objects,tests/runtime/work.h) $(SUPPORT)

$(call stubs,tests/runtime/work.h,tests/runtime/runtime.ini,$(SUITE_SOURCES))
$(call stubs,tests/runtime/forks.h,tests/runtime/runtime.ini,$(addprefix tests/runtime/,forks.c fork_join.c forks_elsewhere.c cycles.c hearing.c trace.c))
$(call stubs,tests/runtime/programs/rival.h,tests/runtime/programs/rival.ini,tests/runtime/programs/conflict.c)
$(call objects,$(SUITE_SOURCES)): private PART_FLAGS += $(if $(findstring thread,$(SANITIZE))$(RUN),-DTESTS_ARE_SLOW)

$(call objects,tests/runtime/spinning.c tests/runtime/half_stop.c): private PART_FLAGS += -Iruntime
$(SUITE_DIR)/suite: private SUITE_WRAPS := -Wl,--wrap=sched_yield

$(SUITE_DIR)/suite: $(call objects,$(wildcard tests/runtime/*.c)) $(SUITE_FIXTURE) \
	$(call stub_objects,tests/runtime/forks.h)
# In a process of its own, where memory that other tests have freed cannot hide growth.
$(SUITE_DIR)/memory: $(call objects,tests/runtime/programs/memory.c) $(SUITE_FIXTURE)
$(SUITE_DIR)/conflict: $(call objects,tests/runtime/programs/conflict.c) $(SUITE_FIXTURE) \
	$(call stub_objects,tests/runtime/programs/rival.h)
$(SUITE_DIR)/metrics: $(call objects,tests/runtime/programs/metrics.c) \
	$(call objects,$(addprefix tests/durable/provider/,kept.c memory.c memory_worker.c)) \
	$(call stub_objects,tests/durable/provider/kept.h)

$(addprefix $(SUITE_DIR)/,suite memory conflict metrics): $(SUITE_WORK) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(SUITE_WRAPS) $(filter %.o,$^) $(STATIC_LIB) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

.PHONY: test-runtime test-promtool
# qemu never gives a thread's memory back and gets slower with each, so there every file has a process.
SUITE_PARTS = $(if $(and $(RUN),$(if $(ONLY),,all)),$(shell grep -l '^TEST.' tests/runtime/*.c),'$(ONLY)')
test-runtime: $(addprefix $(SUITE_DIR)/,suite memory conflict)
	for part in $(SUITE_PARTS); do $(RUN) $(SUITE_DIR)/suite $$part || exit; done
	$(if $(ONLY),,$(RUN) $(SUITE_DIR)/memory)
	$(if $(ONLY),,$(RUN) $(SUITE_DIR)/conflict)

test-promtool: $(SUITE_DIR)/metrics
	$(RUN) $< >$<.txt
	promtool check metrics <$<.txt

TESTS += test-runtime
SANITIZED_TESTS += test-runtime
CI_TESTS += test-promtool
TEST_PACKAGES += jq
CI_PACKAGES += prometheus
