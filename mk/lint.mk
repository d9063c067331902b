# `make lint`, or `make lint LINT_ONLY="gen/read runtime"`. Each file is checked by itself, and again
# only when it or what it includes has changed. Other .mk files add to:
#   LINT_FLAGS  compiler flags that some of the code needs
#   LINT_NEEDS  generated files that it includes
#   LINT_SKIP   patterns of files that are wrong on purpose, or are a generator's output
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
CI_PACKAGES += clang-format clang-tidy

LINT_FOLDERS := include runtime gen tests examples
LINT_ONLY ?= $(wildcard $(LINT_FOLDERS))
LINT_FILES = $(filter-out $(LINT_SKIP),$(sort $(shell find $(LINT_ONLY) -name '*.[ch]')))
# A file's own folder and stubs come first, since two folders may each have a header of one name.
LINT_CFLAGS = -std=c11 -D_GNU_SOURCE -pthread -iquote $(COMPILED)/stubs/$(<D) -iquote $(<D) -Iinclude \
	-iquote $(firstword $(subst /, ,$<)) -iquote runtime -iquote tests/support $(LINT_OWN_FLAGS) $(LINT_FLAGS)
LINT_HEADERS = ^($(CURDIR)/)?($(subst $(subst ,, ),|,$(LINT_FOLDERS)))/
# For a sub-make: every CPU, unless the user gave -j.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# Sub-makes, because the lists are complete only once every .mk file has been read.
# A generated file that cannot be made fails only the sources that include it.
.PHONY: lint
lint:
	-@$(if $(strip $(LINT_NEEDS)),$(MAKE) -s $(JOBS) --keep-going $(sort $(LINT_NEEDS)))
	@$(MAKE) -s $(JOBS) --keep-going --output-sync $(LINT_FILES:%=$(BUILD)/lint/%.ok)
	@echo "lint: $(words $(LINT_FILES)) files are clean"

$(BUILD)/lint/%.h.ok: %.h .clang-format
	@mkdir -p $(@D)
	$(CLANG_FORMAT) --dry-run --Werror $<
	@touch $@

$(BUILD)/lint/%.c.ok: %.c .clang-format .clang-tidy
	@mkdir -p $(@D)
	$(CLANG_FORMAT) --dry-run --Werror $<
	$(CC) $(LINT_CFLAGS) $(WARNINGS) -Werror -O2 -MMD -MP -MT $@ -MF $@.d -S $< -o $@.s
	$(CLANG_TIDY) --quiet --header-filter='$(LINT_HEADERS)' $< -- $(LINT_CFLAGS) -fno-caret-diagnostics
	@mv $@.s $@

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
