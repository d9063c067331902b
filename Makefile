# Each part of the tree keeps its rules in its own .mk file; this one holds what they share.
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
# For example: make BUILD=build/tsan SANITIZE=thread test-runtime
SANITIZE ?=
# Where objects and stubs go. Builds that differ only in OS can share them.
COMPILED := $(BUILD)

VERSION := $(shell sed -n 's/^.define ASYNC_VERSION "\(.*\)"/\1/p' include/asyncgen/base.h)
ABI := $(shell sed -n 's/^.define ASYNC_STUB_ABI //p' include/asyncgen/stub.h)

# $(call has_flag,LETTERS): true if make was given one of these one-letter options.
has_flag = $(strip $(foreach flag,$1,$(findstring $(flag),$(firstword -$(MAKEFLAGS)))))
# A rule prints one short line with $(call say,STEP,FILE). V=1 prints the commands instead.
ifneq ($(V),1)
.SILENT:
tell = $(if $(call has_flag,n q s t),,$(info $1))
endif
say = $(call tell,  $1 $2)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -DASYNC__CHECK_HEADERS
SANITIZE_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# PART_FLAGS is for target-specific additions.
ALL_CFLAGS = -std=c11 -D_GNU_SOURCE -pthread -Iinclude $(WARNINGS) $(SANITIZE_FLAGS) $(PART_FLAGS) \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(call say,LD,$@)$(CC) -pthread $(SANITIZE_FLAGS) $(CFLAGS) $(LDFLAGS)

ASYNCGEN ?= $(BUILD)/bin/asyncgen
STATIC_LIB := $(BUILD)/lib/libasyncgen.a
SHARED_LIB := $(BUILD)/lib/libasyncgen.so
INIH_LIBS ?= -linih

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean
all: runtime durable generator

# $(call objects,SOURCES)
objects = $(patsubst %.c,$(COMPILED)/obj/%.o,$1)

$(COMPILED)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call say,CC,$<)$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

include runtime/runtime.mk runtime/durable/durable.mk
include $(wildcard gen/gen.mk man/man.mk mk/*.mk)
include tests/tests.mk
include $(wildcard examples/examples.mk)
-include $(shell find $(COMPILED)/obj -name '*.d' 2>/dev/null)

clean:
	rm -rf $(BUILD)
