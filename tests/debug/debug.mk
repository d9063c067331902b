# What helps a user to debug: the origins of calls, and the gdb script.
include tests/support/support.mk

DEBUG_DIR := $(BUILD)/tests/debug
DEBUG_SOURCES := $(addprefix tests/debug/,calls.c origins.c)
DEBUG_CALLS := $(call objects,tests/debug/calls.c tests/support/latch.c) $(call stub_objects,tests/debug/calls.h)
DEBUG_SCRIPT = PROGRAMS=$(abspath $(DEBUG_DIR)) RUN='$(RUN)' SANITIZE=$(SANITIZE) sh

$(call stubs,tests/debug/calls.h,tests/debug/calls.ini,$(DEBUG_SOURCES) tests/debug/frozen.c tests/debug/reload.c)
# The stubs keep their tail calls. In these, one would take away the line that a test looks for.
$(call objects,$(DEBUG_SOURCES) tests/debug/stored.c tests/debug/frozen.c): private PART_FLAGS += \
	-g -fno-optimize-sibling-calls

KEPT_STUBS := $(call stub_headers,tests/durable/provider/kept.h)
$(call objects,tests/debug/stored.c): private PART_FLAGS += $(call stub_includes,tests/durable/provider/kept.h)
$(call objects,tests/debug/stored.c): | $(KEPT_STUBS)

$(DEBUG_DIR)/origins: $(call objects,tests/debug/origins.c) $(DEBUG_CALLS) $(STATIC_LIB)
$(DEBUG_DIR)/origins-shared: $(call objects,tests/debug/origins.c) $(DEBUG_CALLS) $(SHARED_LIB)
$(DEBUG_DIR)/origins-fully-static: $(call objects,tests/debug/origins.c) $(DEBUG_CALLS) $(STATIC_LIB)
$(DEBUG_DIR)/stored: $(call stub_objects,tests/durable/provider/kept.h) $(call objects,tests/debug/stored.c \
	tests/support/latch.c $(addprefix tests/durable/provider/,kept.c memory.c memory_worker.c)) $(STATIC_LIB)
$(DEBUG_DIR)/reload: $(call objects,tests/debug/reload.c) $(DEBUG_CALLS) $(STATIC_LIB)
$(DEBUG_DIR)/frozen: $(call objects,tests/debug/frozen.c) $(DEBUG_CALLS) $(STATIC_LIB)
$(DEBUG_DIR)/frozen-shared: $(call objects,tests/debug/frozen.c) $(DEBUG_CALLS) $(SHARED_LIB)
$(DEBUG_DIR)/%-shared: private DEBUG_LINK = -Wl,-rpath,$(abspath $(BUILD)/lib)
$(DEBUG_DIR)/%-fully-static: private DEBUG_LINK = -static $(STATIC_LINK_FLAGS)
$(addprefix $(DEBUG_DIR)/,origins origins-shared origins-fully-static stored reload frozen frozen-shared):
	@mkdir -p $(@D)
	$(LINK) $(DEBUG_LINK) $^ $(RUNTIME_LIBS) -o $@

$(DEBUG_DIR)/plugin.so: tests/debug/plugin.c
	@mkdir -p $(@D)
	$(call say,CC,$@)$(CC) $(ALL_CFLAGS) -g -fno-optimize-sibling-calls -fPIC -shared $< -o $@

# As users might build it. The stack of the last cannot be unwound, as on 32-bit ARM.
$(DEBUG_DIR)/origins-tail-calls: private DEBUG_FLAGS = -O2
$(DEBUG_DIR)/origins-unoptimized: private DEBUG_FLAGS = -O0
$(DEBUG_DIR)/origins-no-tables: private DEBUG_FLAGS = -fno-asynchronous-unwind-tables -fno-unwind-tables \
	-fno-optimize-sibling-calls
$(addprefix $(DEBUG_DIR)/origins-,tail-calls unoptimized no-tables): $(DEBUG_SOURCES) $(DEBUG_CALLS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(call say,CC,$@)$(CC) $(ALL_CFLAGS) $(call stub_includes,tests/debug/calls.h) -g $(DEBUG_FLAGS) $(LDFLAGS) \
		$(DEBUG_SOURCES) $(COMPILED)/stubs/tests/debug/calls.async.c $(call objects,tests/support/latch.c) \
		$(STATIC_LIB) $(RUNTIME_LIBS) -o $@

ORIGINS_BUILDS ?= $(if $(RUN)$(SANITIZE),,shared fully-static unoptimized no-tables tail-calls)
test-origins: $(addprefix $(DEBUG_DIR)/,origins stored reload plugin.so $(ORIGINS_BUILDS:%=origins-%))
	BUILDS='$(ORIGINS_BUILDS)' $(DEBUG_SCRIPT) tests/debug/origins.sh

# The script reads the library's debug information, so CFLAGS must have -g.
test-gdb: $(addprefix $(DEBUG_DIR)/,frozen frozen-shared origins stored reload plugin.so)
	$(DEBUG_SCRIPT) tests/debug/gdb.sh

TESTS += test-origins test-gdb
SANITIZED_TESTS += test-origins
TEST_PACKAGES += jq gdb
