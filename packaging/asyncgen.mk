# Rules for projects that use asyncgen with GNU Make 4.3 or later. Set these, then include this file:
#   ASYNCGEN_HEADERS       marked headers
#   ASYNCGEN_STUB_HEADERS  marked headers for code that you do not own (--stubs-only)
#   ASYNCGEN_SETTINGS      the settings file, if any
#   ASYNCGEN_OPTIONS       more options for the generator, such as --submit-only
#   ASYNCGEN_SOURCES       your C files: they are checked, and each NAME.o waits for generation
#   ASYNCGEN_DIR           where generated files go; by default, generated
#   ASYNCGEN_CHECK         warn (the default), error or off
#   ASYNCGEN_FLAGS         what headers and sources are parsed with; by default, what C is compiled with
# It defines:
#   ASYNCGEN_CFLAGS        to add to CPPFLAGS
#   ASYNCGEN_OBJECTS       to link, with ASYNCGEN_LIBS
#   ASYNCGEN_OUTPUTS       what an object that includes a generated header depends on
PKG_CONFIG ?= pkg-config
ifndef ASYNCGEN
ASYNCGEN := $(shell $(PKG_CONFIG) --variable=asyncgen asyncgen)
endif
ASYNCGEN_DIR ?= generated
ASYNCGEN_CHECK ?= warn
ASYNCGEN_FLAGS ?= $(wordlist 2,$(words $(CC)),$(CC)) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH)
ifneq ($(words $(filter warn error off,$(ASYNCGEN_CHECK))),1)
$(error ASYNCGEN_CHECK is '$(ASYNCGEN_CHECK)'; give warn, error or off)
endif

asyncgen_goal := $(.DEFAULT_GOAL)
# $(call asyncgen_files,HEADERS,SUFFIXES)
asyncgen_files = $(foreach header,$1,$(addprefix $(ASYNCGEN_DIR)/$(basename $(notdir $(header))),$2))
asyncgen_headers := $(ASYNCGEN_HEADERS) $(ASYNCGEN_STUB_HEADERS)
asyncgen_proxies := $(call asyncgen_files,$(ASYNCGEN_HEADERS),.async.c .async.h .impl.h)
asyncgen_stubs := $(call asyncgen_files,$(ASYNCGEN_STUB_HEADERS),.async.c .async.h)
# A file NAME.inputs is touched whenever a header that the generator read has changed.
asyncgen_proxies += $(if $(asyncgen_proxies),$(ASYNCGEN_DIR)/proxies.inputs)
asyncgen_stubs += $(if $(asyncgen_stubs),$(ASYNCGEN_DIR)/stubs.inputs)

# Not the generated sources: they hold the settings, on which no caller depends.
ASYNCGEN_OUTPUTS := $(filter-out %.c,$(asyncgen_proxies) $(asyncgen_stubs))
ASYNCGEN_OBJECTS := $(call asyncgen_files,$(asyncgen_headers),.async.o)
ASYNCGEN_CFLAGS := -I$(ASYNCGEN_DIR) $(addprefix -iquote,$(sort $(dir $(asyncgen_headers)))) \
	$(shell $(PKG_CONFIG) --cflags asyncgen)
ASYNCGEN_LIBS := $(shell $(PKG_CONFIG) --libs asyncgen)

# The options and flags are kept in a file, which is written only when they change. A recipe that
# starts with + has Make look at its target's time afterwards even under -n and -q.
asyncgen_flags = $(ASYNCGEN_FLAGS) $(ASYNCGEN_CFLAGS)
asyncgen_kept = $(ASYNCGEN_OPTIONS) $(asyncgen_flags)
asyncgen_flags_file := $(ASYNCGEN_DIR)/flags
asyncgen_differ = $(or $(subst x$1,,x$2),$(subst x$2,,x$1))
asyncgen_flags_differ = $(call asyncgen_differ,$(strip $(asyncgen_kept)),$(strip $(file <$(asyncgen_flags_file))))
.PHONY: asyncgen_always
asyncgen_always:
$(asyncgen_flags_file): asyncgen_always
	+@$(if $(asyncgen_flags_differ),mkdir -p $(@D) && printf '%s\n' '$(subst ','\'',$(asyncgen_kept))' >$@)

# The generator leaves an unchanged output alone, so a stamp records when it last ran.
# $(call asyncgen_rule,OUTPUTS,HEADERS,NAME,OPTIONS)
asyncgen_not_headers = $(patsubst ./%,%,$(ASYNCGEN_SETTINGS) $(asyncgen_flags_file))
define asyncgen_rule
$1: $3.stamp ; +
$3.stamp: $2 $$(ASYNCGEN_SETTINGS) $$(asyncgen_flags_file) $$(wildcard $$(ASYNCGEN)) \
		$(if $(filter-out $(wildcard $1),$1),asyncgen_always)
	@$$(if $$(filter-out $$(asyncgen_not_headers),$$?),touch $3.inputs)
	$$(ASYNCGEN) -o $$(ASYNCGEN_DIR) --depfile $3.d --stamp $$@ $4 $$(ASYNCGEN_OPTIONS) \
		$$(addprefix --settings ,$$(ASYNCGEN_SETTINGS)) $2 -- $$(asyncgen_flags)
-include $3.d
endef
$(if $(strip $(ASYNCGEN_HEADERS)),$(eval $(call asyncgen_rule,$(asyncgen_proxies),$(ASYNCGEN_HEADERS),$(ASYNCGEN_DIR)/proxies)))
$(if $(strip $(ASYNCGEN_STUB_HEADERS)),$(eval $(call asyncgen_rule,$(asyncgen_stubs),$(ASYNCGEN_STUB_HEADERS),$(ASYNCGEN_DIR)/stubs,--stubs-only)))

$(ASYNCGEN_SOURCES:.c=.o): $(ASYNCGEN_OUTPUTS)
$(ASYNCGEN_OBJECTS): %.o: %.c $(ASYNCGEN_OUTPUTS)
	$(CC) $(CPPFLAGS) $(ASYNCGEN_CFLAGS) $(CFLAGS) $(TARGET_ARCH) -c $< -o $@

ifneq ($(and $(strip $(ASYNCGEN_SOURCES)),$(filter-out off,$(ASYNCGEN_CHECK))),)
asyncgen_check = $(ASYNCGEN) check $(if $(filter error,$(ASYNCGEN_CHECK)),--werror) $1 -- $(asyncgen_flags)
# Named for its mode, so that what passed with warnings is checked again when they become errors.
asyncgen_checked := $(ASYNCGEN_DIR)/checked-$(strip $(ASYNCGEN_CHECK))
$(ASYNCGEN_OBJECTS): | $(asyncgen_checked)
$(asyncgen_checked): $(ASYNCGEN_SOURCES) $(ASYNCGEN_OUTPUTS) $(asyncgen_flags_file)
	$(call asyncgen_check,$(ASYNCGEN_SOURCES))
	@touch $@

# An object that has flags of its own may see a marker that the generator did not. Its prerequisites
# inherit those flags, so one of them checks its source again.
# $(call asyncgen_own_rule,SOURCE,STAMP)
define asyncgen_own_rule
$(1:.c=.o): | $2
$2: $1 $$(ASYNCGEN_OUTPUTS) $$(asyncgen_flags_file)
	$$(if $$(asyncgen_flags_differ),$$(call asyncgen_check,$1))
	@touch $$@
endef
$(foreach source,$(sort $(filter %.c,$(ASYNCGEN_SOURCES))), \
	$(eval $(call asyncgen_own_rule,$(source),$(asyncgen_checked)-$(subst /,-,$(source:.c=)))))
endif

.DEFAULT_GOAL := $(asyncgen_goal)
