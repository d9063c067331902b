# The JSON codec, linked without the rest of the durable library. ONLY=word selects tests or files.
include tests/support/support.mk

CODEC_SOURCES := $(call durable_sources,codec)
CODEC_TESTS := $(filter-out %/fuzz.c,$(wildcard tests/durable/codec/*.c))
CODEC_SUITE := $(BUILD)/tests/durable/codec/suite
CODEC_LOCALE := $(BUILD)/tests/durable/codec/ps_AF.UTF-8/LC_NUMERIC
$(call objects,$(CODEC_TESTS)): private PART_FLAGS += -Iruntime/durable -Itests/support
$(call stubs,tests/durable/codec/sorts.h,tests/durable/codec/sorts.ini,tests/durable/codec/generated.c,--submit-only)

CODEC_WRAPPED := malloc realloc json_tokener_parse_ex async_stub_register async_stub_submit
$(CODEC_SUITE): $(call objects,$(CODEC_TESTS) $(CODEC_SOURCES)) \
	$(call stub_objects,tests/durable/codec/sorts.h) $(HARNESS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(CODEC_WRAPPED:%=-Wl,--wrap=%) $^ $(JSON_LIBS) $(INIH_LIBS) $(CUNIT_LIBS) -lm -o $@

$(CODEC_LOCALE):
	@mkdir -p $(@D)
	localedef -i ps_AF -f UTF-8 $(@D)

TEST_PACKAGES += libjson-c-dev locales
TESTS += test-durable-codec
SANITIZED_TESTS += test-durable-codec
.PHONY: test-durable-codec
test-durable-codec: $(CODEC_SUITE) $(CODEC_LOCALE)
	TEST_LOCALES=$(abspath $(<D)) $(RUN) $< $(ONLY)

$(BUILD)/fuzz/codec: $(addprefix tests/durable/codec/,fuzz.c compare.c schemas.c) $(CODEC_SOURCES) \
		$(wildcard runtime/durable/codec/*.h tests/durable/codec/*.h include/asyncgen/*.h) \
		runtime/durable/store/utf8.h
	@mkdir -p $(@D)
	clang -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-Iinclude -Iruntime/durable $(filter %.c,$^) $(JSON_LIBS) -o $@

# For a longer search: make fuzz-codec CODEC_FUZZ=-max_total_time=600
CODEC_FUZZ ?= -seed=1 -runs=200000
CI_TESTS += fuzz-codec
CI_PACKAGES += clang libclang-rt-dev
.PHONY: fuzz-codec
fuzz-codec: $(BUILD)/fuzz/codec
	rm -rf $<.corpus && mkdir $<.corpus
	$< -verbosity=0 -print_final_stats=1 -max_len=1024 -timeout=60 -artifact_prefix=$<. $(CODEC_FUZZ) \
		$<.corpus tests/durable/codec/seeds
