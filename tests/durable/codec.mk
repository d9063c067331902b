# The JSON codec, linked without the rest of either library. ONLY=word selects tests or files.
include tests/support/support.mk

CODEC_SOURCES := $(call durable_sources,codec)
CODEC_TESTS := $(filter-out %/fuzz.c,$(wildcard tests/durable/codec/*.c))
CODEC_SUITE := $(BUILD)/tests/durable/codec/suite
CODEC_LOCALE := $(BUILD)/tests/durable/codec/ps_AF.UTF-8/LC_NUMERIC
$(call objects,$(CODEC_TESTS)): private PART_FLAGS += -Iruntime/durable -Itests/support

$(CODEC_SUITE): $(call objects,$(CODEC_TESTS) $(CODEC_SOURCES)) $(HARNESS)
	@mkdir -p $(@D)
	$(LINK) $^ $(JSON_LIBS) $(CUNIT_LIBS) -o $@

$(CODEC_LOCALE):
	@mkdir -p $(@D)
	localedef -i ps_AF -f UTF-8 $(@D)

TEST_PACKAGES += libjson-c-dev locales
TESTS += test-durable-codec
SANITIZED_TESTS += test-durable-codec
.PHONY: test-durable-codec
test-durable-codec: $(CODEC_SUITE) $(CODEC_LOCALE)
	LOCPATH=$(abspath $(<D)) $(RUN) $< $(ONLY)
