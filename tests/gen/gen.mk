# The generator's tests. `make update-golden` accepts a change to the generated text.
include tests/support/support.mk
TEST_PACKAGES += gcc g++ clang libsqlite3-dev tzdata zlib1g-dev libcurl4-openssl-dev
LINT_SKIP += tests/gen/refused/% tests/gen/golden/% tests/gen/headers/% tests/gen/durable/%

GEN_SCRIPTS := refusals command golden misuse libraries proxy drift names markers ordering replace macros
GEN_SCRIPTS += policies durable
GEN_ENVIRONMENT = ASYNCGEN="$(abspath $(ASYNCGEN))" LIBRARY_DIR="$(abspath $(BUILD)/lib)" \
	VERSION=$(VERSION) INIH_LIBS="$(INIH_LIBS)"

TESTS += test-gen
.PHONY: $(GEN_SCRIPTS:%=test-gen-%) test-gen-carry test-gen-doubles update-golden
test-gen: $(GEN_SCRIPTS:%=test-gen-%) test-gen-carry test-gen-doubles

$(GEN_SCRIPTS:%=test-gen-%): test-gen-%: $(ASYNCGEN)
	@$(GEN_ENVIRONMENT) sh tests/gen/$*.sh
test-gen-proxy test-gen-names test-gen-replace: $(SHARED_LIB)
test-gen-policies test-gen-durable: $(SHARED_LIB)
test-gen-libraries: $(STATIC_LIB)

update-golden: $(ASYNCGEN)
	@$(GEN_ENVIRONMENT) sh tests/gen/golden.sh --update

.PHONY: update-hidden-macros
update-hidden-macros:
	sh mk/hide-macros.sh include/asyncgen

CARRY_SOURCES := tests/gen/carry/cargo.c tests/gen/carry/carry.c
$(call stubs,tests/gen/carry/copies.h,tests/gen/async.ini,tests/gen/carry/copies.c)
$(call stubs,tests/gen/carry/cargo.h,tests/gen/async.ini,$(CARRY_SOURCES))
# gcc remarks on over-aligned arguments.
$(call objects,$(CARRY_SOURCES)) $(call stub_objects,tests/gen/carry/cargo.h): \
	private PART_FLAGS += -Wno-psabi
# These only give the linter its headers: proxy.sh builds the program in its own ways.
$(call stubs,tests/gen/proxy/service.h,tests/gen/async.ini,)

$(BUILD)/tests/carry: $(call objects,$(CARRY_SOURCES) tests/gen/carry/copies.c) \
		$(call stub_objects,tests/gen/carry/cargo.h tests/gen/carry/copies.h) $(HARNESS) $(SUPPORT) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

SANITIZED_TESTS += test-gen-carry
test-gen-carry: $(BUILD)/tests/carry
	$(RUN) $<

DOUBLES_SOURCES := $(wildcard tests/gen/doubles/*.c)
$(call stubs,tests/gen/doubles/shop.h,tests/gen/doubles/async.ini,$(DOUBLES_SOURCES))

$(BUILD)/tests/doubles: $(call objects,$(DOUBLES_SOURCES)) \
		$(call stub_objects,tests/gen/doubles/shop.h) $(HARNESS) $(SUPPORT) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

SANITIZED_TESTS += test-gen-doubles
test-gen-doubles: $(BUILD)/tests/doubles
	$(RUN) $<

$(BUILD)/fuzz/markers: tests/gen/fuzz/markers.c gen/render/literal.c \
		$(filter-out %/validate.c,$(wildcard gen/base/*.[ch] gen/model/*.[ch] gen/validate/*.[ch]))
	@mkdir -p $(@D)
	clang -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-Igen -Iinclude $(filter %.c,$^) -o $@

# For a longer search: make fuzz-markers MARKERS_FUZZ=-max_total_time=600
MARKERS_FUZZ ?= -seed=1 -runs=50000
CI_TESTS += fuzz-markers
CI_PACKAGES += libclang-rt-dev
.PHONY: fuzz-markers
fuzz-markers: $(BUILD)/fuzz/markers
	rm -rf $<.corpus && mkdir $<.corpus
	$< -verbosity=0 -print_final_stats=1 -max_len=1100 -timeout=60 -artifact_prefix=$<. $(MARKERS_FUZZ) \
		$<.corpus tests/gen/fuzz/seeds
