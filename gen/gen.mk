# The generator. LLVM_DIR holds include/clang-c and lib/libclang.so; by default, the newest there is.
# It is looked for in recipes, by the shell, because `make deps` may install it after this is read.
LLVM_FOLDERS_linux := /usr/lib/llvm-*
LLVM_FOLDERS_freebsd := /usr/local/llvm*
LLVM_FOLDERS_darwin := /opt/homebrew/opt/llvm /usr/local/opt/llvm
LLVM_DIR ?= $(shell ls -d $(LLVM_FOLDERS_$(SYSTEM):%=%/include/clang-c) 2>/dev/null | sort -V | \
	sed -n '$$s|/include/clang-c||p')
# The folder that holds libclang's own include/stdbool.h.
CLANG_RESOURCE_DIR ?= $(shell ls -d $(LLVM_DIR)/lib*/clang/*/include/stdbool.h 2>/dev/null | sort -V | \
	sed -n '$$s|/include/stdbool.h||p')
CLANG_CFLAGS = $(addprefix -isystem ,$(addsuffix /include,$(LLVM_DIR))) \
	-DCLANG_RESOURCE_DIR='"$(abspath $(CLANG_RESOURCE_DIR))"' \
	-DCOMPILER_INCLUDE_DIR='"$(shell $(CC) -print-file-name=include)"'
CLANG_LIBS = $(foreach dir,$(LLVM_DIR),-L$(dir)/lib -Wl,-rpath,$(dir)/lib) -lclang

GEN_SOURCES := $(wildcard gen/*.c gen/*/*.c)
GEN_EMBEDDED := $(COMPILED)/obj/gen/embedded_headers.o $(COMPILED)/obj/gen/embedded_templates.o
GEN_OBJECTS := $(call objects,$(GEN_SOURCES)) $(GEN_EMBEDDED)
GEN_FLAGS := -Igen -Iruntime

$(filter-out $(COMPILED)/obj/gen/read/%,$(GEN_OBJECTS)): PART_FLAGS = $(GEN_FLAGS)
$(filter $(COMPILED)/obj/gen/read/%,$(GEN_OBJECTS)): PART_FLAGS = $(GEN_FLAGS) $(CLANG_CFLAGS)
LINT_FLAGS += $(GEN_FLAGS) $(CLANG_CFLAGS)

.PHONY: generator
generator: $(BUILD)/bin/asyncgen

$(BUILD)/bin/asyncgen: $(GEN_OBJECTS) $(call objects,$(SETTINGS_SOURCES)) $(OS_SETTING)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(CLANG_LIBS) $(INIH_LIBS) -o $@

$(COMPILED)/obj/gen/embedded_headers.c: $(sort $(wildcard include/asyncgen/*.h))
$(COMPILED)/obj/gen/embedded_templates.c: $(sort $(wildcard gen/render/*.m4))
$(GEN_EMBEDDED:.o=.c): $(COMPILED)/obj/gen/%.c: gen/embed.sh
	@mkdir -p $(@D)
	sh gen/embed.sh $* $(filter-out gen/embed.sh,$^) >$@

$(GEN_EMBEDDED): %.o: %.c gen/base/embedded.h
	$(call say,CC,$<)$(CC) $(ALL_CFLAGS) -c $< -o $@
