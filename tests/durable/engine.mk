# The durable library's engine, over an SQLite store that can be made to fail. ONLY=word selects
# tests or files. For a longer search: make test-durable-engine ONLY=property SEED=1000 SEEDS=200
include tests/support/support.mk

ENGINE_TESTS := $(wildcard tests/durable/engine/*.c)
ENGINE_SUITE := $(BUILD)/tests/durable/engine/suite
ENGINE_WRAPPED := async__store_make async__engine_new async__engine_say async__record_plan \
	async_provider_may_take async_run_start

$(call stubs,tests/durable/engine/subjects.h,tests/durable/engine/engine.ini,$(ENGINE_TESTS))
$(call objects,$(ENGINE_TESTS)): private PART_FLAGS += -Iruntime/durable

# The tests of shortages borrow the injector of tests/faults.
$(ENGINE_SUITE): $(call objects,$(ENGINE_TESTS) tests/faults/inject.c) \
		$(call stub_objects,tests/durable/engine/subjects.h) $(SUPPORT) $(HARNESS) $(CHECKS) \
		$(DURABLE_STATIC_LIB) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LEAK_CHECK) $(foreach name,$(ENGINE_WRAPPED) $(FAULTS_WRAPPED) pthread_join,-Wl,--wrap=$(name)) \
		$^ $(DURABLE_LIBS) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

TEST_PACKAGES += libjson-c-dev libsqlite3-dev
TESTS += test-durable-engine
SANITIZED_TESTS += test-durable-engine
.PHONY: test-durable-engine
test-durable-engine: $(ENGINE_SUITE)
	$(RUN) $< $(ONLY)
