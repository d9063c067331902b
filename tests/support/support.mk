# Helpers for the tests, the examples and the benchmark. Include this file before using them.
ifndef SUPPORT
# The generator's flags for another machine, such as --target=i686-linux-gnu.
STUB_TARGET ?=
# For back_end.h and for the scripts.
export TEST_BACK_END := $(OS)

# $(call wrap_flags,NAMES): for wrap.h. It adds the names that glibc has for 64-bit times and offsets.
wrap_flags = $(foreach name,$1,-Wl,--wrap=$(name)$(if $(WIDE_TYPES),$(WIDE_WRAPS)))
WIDE_WRAPS = $(comma)--wrap=$(name)64$(comma)--wrap=__$(name)64

SUPPORT := $(call objects,$(addprefix tests/support/,capture.c counted.c latch.c memory_use.c scratch.c uncaught.c))

# $(call stub_headers,HEADERS) and $(call stub_objects,HEADERS): what marked headers become.
stub_headers = $(patsubst %.h,$(COMPILED)/stubs/%.async.h,$1)
stub_objects = $(patsubst %.h,$(COMPILED)/obj/stubs/%.async.o,$1)
stub_includes = -I$(dir $1) -I$(COMPILED)/stubs/$(dir $1) -Itests/support

# $(call stubs,HEADER,SETTINGS,SOURCES[,ASYNCGEN_OPTIONS[,COMPILER_FLAGS]])
# Defines the rules that generate and compile the stubs of one marked header, and lets SOURCES
# include them. SETTINGS may be empty. Link $(call stub_objects,HEADER).
stubs = $(eval $(call stub_rules,$(strip $1),$(strip $2),$3,$4,$5,$(COMPILED)/stubs/$(basename $(strip $1))))

define stub_rules
$6.stamp: $1 $2 $$(ASYNCGEN) $$(wildcard include/asyncgen/*.h)
	@mkdir -p $$(@D)
	$$(call say,GEN,$1)$$(ASYNCGEN) -o $$(@D) $(if $2,--settings $2) $4 $1 -- $$(STUB_TARGET) $$(WIDE_TYPES) -D_GNU_SOURCE -Iinclude $(call stub_includes,$1) $5
	@touch $$@
$6.async.h $6.async.c: $6.stamp ;

$(call stub_objects,$1): $6.async.c
	@mkdir -p $$(@D)
	$$(call say,CC,$$<)$$(CC) $$(ALL_CFLAGS) -MMD -MP -c $$< -o $$@

$(call objects,$3): | $6.async.h
$(call stub_objects,$1) $(call objects,$3): private PART_FLAGS += $(call stub_includes,$1) $5
$(3:%=$(BUILD)/lint/%.ok): private LINT_OWN_FLAGS += $(call stub_includes,$1)
LINT_FLAGS += $(call stub_includes,$1) $5
LINT_NEEDS += $6.async.h
endef
endif
