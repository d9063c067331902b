# The durable library's engine, over an SQLite store that can be made to fail. ONLY=word selects
# tests or files. For a longer search: make test-durable-engine ONLY=property SEED=1000 SEEDS=200
include tests/support/support.mk

ENGINE := tests/durable/engine
ENGINE_TESTS := $(wildcard $(ENGINE)/*.c)
ENGINE_SUITE := $(BUILD)/$(ENGINE)/suite
ENGINE_SHORTAGES := $(BUILD)/$(ENGINE)/shortages

$(call stubs,$(ENGINE)/subjects.h,$(ENGINE)/engine.ini,$(ENGINE_TESTS))
$(call objects,$(ENGINE_TESTS)): private PART_FLAGS += -Iruntime/durable

$(ENGINE_SUITE): $(call objects,$(filter-out %/shortages.c,$(ENGINE_TESTS)))
$(ENGINE_SUITE): private ENGINE_WRAPPED = async__record_plan async__run_new async_provider_may_take \
	async_run_start
# These fork, and look for leaks in the child. So their program must never start the runtime itself.
$(ENGINE_SHORTAGES): $(call objects,$(addprefix $(ENGINE)/,faulty.c fixture.c shortages.c subjects.c) \
	tests/faults/inject.c)
$(ENGINE_SHORTAGES): private ENGINE_WRAPPED = $(FAULTS_WRAPPED) pthread_join
$(ENGINE_SUITE) $(ENGINE_SHORTAGES): $(call stub_objects,$(ENGINE)/subjects.h) $(SUPPORT) $(HARNESS) \
		$(CHECKS) $(DURABLE_STATIC_LIB) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LEAK_CHECK) -Wl,--wrap=async__store_make,--wrap=async__engine_new,--wrap=async__engine_say \
		$(call wrap_flags,$(ENGINE_WRAPPED)) $(filter %.o,$^) $(filter %.a,$^) \
		$(DURABLE_LIBS) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

TEST_PACKAGES += libjson-c-dev libsqlite3-dev
TESTS += test-durable-engine test-durable-shortages
SANITIZED_TESTS += test-durable-engine test-durable-shortages
.PHONY: test-durable-engine test-durable-shortages
test-durable-engine: $(ENGINE_SUITE)
	$(RUN) $< $(ONLY)
test-durable-shortages: $(ENGINE_SHORTAGES)
	$(RUN) $< $(ONLY)
