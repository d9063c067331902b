# Rules for projects that use asyncgen with GNU Make 4.3 or later. Set these, then include this file:
#   ASYNCGEN_HEADERS       marked headers
#   ASYNCGEN_STUB_HEADERS  marked headers for code that you do not own (--stubs-only)
#   ASYNCGEN_SETTINGS      the settings file, if any
#   ASYNCGEN_SOURCES       your C files: they are checked, and each NAME.o waits for generation
#   ASYNCGEN_DIR           where generated files go; by default, generated
#   ASYNCGEN_CHECK         warn (the default), error or off
#   ASYNCGEN_FLAGS         what headers and sources are parsed with; by default, CPPFLAGS and CFLAGS
# It defines:
#   ASYNCGEN_CFLAGS        to add to CPPFLAGS
#   ASYNCGEN_OBJECTS       to link, with ASYNCGEN_LIBS
#   ASYNCGEN_OUTPUTS       the generated files, for objects of other names to wait for
PKG_CONFIG ?= pkg-config
ifndef ASYNCGEN
ASYNCGEN := $(shell $(PKG_CONFIG) --variable=asyncgen asyncgen)
endif
ASYNCGEN_DIR ?= generated
ASYNCGEN_CHECK ?= warn
ASYNCGEN_FLAGS ?= $(CPPFLAGS) $(CFLAGS)
ifneq ($(words $(filter warn error off,$(ASYNCGEN_CHECK))),1)
$(error ASYNCGEN_CHECK is '$(ASYNCGEN_CHECK)'; give warn, error or off)
endif

asyncgen_goal := $(.DEFAULT_GOAL)
# $(call asyncgen_files,HEADERS,SUFFIXES)
asyncgen_files = $(foreach header,$1,$(addprefix $(ASYNCGEN_DIR)/$(basename $(notdir $(header))),$2))
asyncgen_headers := $(ASYNCGEN_HEADERS) $(ASYNCGEN_STUB_HEADERS)
asyncgen_proxies := $(call asyncgen_files,$(ASYNCGEN_HEADERS),.async.c .async.h .impl.h)
asyncgen_stubs := $(call asyncgen_files,$(ASYNCGEN_STUB_HEADERS),.async.c .async.h)

ASYNCGEN_OUTPUTS := $(asyncgen_proxies) $(asyncgen_stubs)
ASYNCGEN_OBJECTS := $(call asyncgen_files,$(asyncgen_headers),.async.o)
ASYNCGEN_CFLAGS := -I$(ASYNCGEN_DIR) $(addprefix -iquote,$(sort $(dir $(asyncgen_headers)))) \
	$(shell $(PKG_CONFIG) --cflags asyncgen)
ASYNCGEN_LIBS := $(shell $(PKG_CONFIG) --libs asyncgen)

# $(call asyncgen_rule,OUTPUTS,HEADERS,DEPFILE,OPTIONS)
define asyncgen_rule
$1 &: $2 $$(ASYNCGEN_SETTINGS) $$(wildcard $$(ASYNCGEN))
	$$(ASYNCGEN) -o $$(ASYNCGEN_DIR) --depfile $3 $4 $$(addprefix --settings ,$$(ASYNCGEN_SETTINGS)) $2 \
		-- $$(ASYNCGEN_FLAGS) $$(ASYNCGEN_CFLAGS)
-include $3
endef
$(if $(asyncgen_proxies),$(eval $(call asyncgen_rule,$(asyncgen_proxies),$(ASYNCGEN_HEADERS),$(ASYNCGEN_DIR)/proxies.d)))
$(if $(asyncgen_stubs),$(eval $(call asyncgen_rule,$(asyncgen_stubs),$(ASYNCGEN_STUB_HEADERS),$(ASYNCGEN_DIR)/stubs.d,--stubs-only)))

$(ASYNCGEN_SOURCES:.c=.o): $(ASYNCGEN_OUTPUTS)
$(ASYNCGEN_OBJECTS): %.o: %.c $(ASYNCGEN_OUTPUTS)
	$(CC) $(CPPFLAGS) $(ASYNCGEN_CFLAGS) $(CFLAGS) -c $< -o $@

ifneq ($(and $(strip $(ASYNCGEN_SOURCES)),$(filter-out off,$(ASYNCGEN_CHECK))),)
# Named for its mode, so that what passed with warnings is checked again when they become errors.
asyncgen_checked := $(ASYNCGEN_DIR)/checked-$(strip $(ASYNCGEN_CHECK))
$(ASYNCGEN_OBJECTS): | $(asyncgen_checked)
$(asyncgen_checked): $(ASYNCGEN_SOURCES) $(ASYNCGEN_OUTPUTS)
	$(ASYNCGEN) check $(if $(filter error,$(ASYNCGEN_CHECK)),--werror) $(ASYNCGEN_SOURCES) \
		-- $(ASYNCGEN_FLAGS) $(ASYNCGEN_CFLAGS)
	@touch $@
endif

.DEFAULT_GOAL := $(asyncgen_goal)
