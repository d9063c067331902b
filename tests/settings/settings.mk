# The settings reader and Linux's CPU count, linked without the rest of the runtime.
SETTINGS_TESTS := $(call objects,$(filter-out %/fuzz.c,$(wildcard tests/settings/*.c)))
$(SETTINGS_TESTS): PART_FLAGS = -Iruntime -Itests/support

$(BUILD)/tests/settings: $(SETTINGS_TESTS) $(HARNESS) \
		$(call objects,$(SETTINGS_SOURCES:runtime/os/posix/%=runtime/os/linux/%))
	@mkdir -p $(@D)
	$(LINK) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc $^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

TEST_PACKAGES += tzdata
TESTS += test-settings
SANITIZED_TESTS += test-settings
test-settings: $(BUILD)/tests/settings
	$(RUN) $<
	sh tests/settings/manual.sh

$(BUILD)/fuzz/settings: tests/settings/fuzz.c tests/settings/invariants.c $(SETTINGS_SOURCES) \
		$(wildcard runtime/settings/*.h)
	@mkdir -p $(@D)
	clang -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-Iinclude -Iruntime $(filter %.c,$^) $(INIH_LIBS) -o $@

# For a longer search: make fuzz-settings SETTINGS_FUZZ=-max_total_time=600
SETTINGS_FUZZ ?= -seed=1 -runs=30000
CI_TESTS += fuzz-settings
CI_PACKAGES += clang libclang-rt-dev
.PHONY: fuzz-settings
fuzz-settings: $(BUILD)/fuzz/settings
	rm -rf $<.corpus && mkdir $<.corpus
	$< -verbosity=0 -print_final_stats=1 -max_len=1024 -timeout=60 -artifact_prefix=$<. $(SETTINGS_FUZZ) \
		$<.corpus tests/settings/seeds
