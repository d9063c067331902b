# libasyncgen, static and shared. `make runtime` needs neither libclang nor m4.
RUNTIME_SOURCES := $(wildcard runtime/*/*.c)
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
SONAME := libasyncgen.so.$(ABI)

RUNTIME_FLAGS := -Iruntime -fPIC -fvisibility=hidden -fno-semantic-interposition
$(RUNTIME_OBJECTS): PART_FLAGS = $(RUNTIME_FLAGS)

# The shared library's are compiled apart: see os/machine.h and api/intercept.c.
SHARED_OBJECTS := $(RUNTIME_SOURCES:%.c=$(BUILD)/obj/shared/%.o)
$(SHARED_OBJECTS): $(BUILD)/obj/shared/%.o: %.c
	@mkdir -p $(@D)
	$(call say,CC,$< (shared))$(CC) $(ALL_CFLAGS) $(RUNTIME_FLAGS) -DASYNC_SHARED_LIBRARY -MMD -MP -c $< -o $@

# What the runtime needs. Before glibc 2.34, dlopen is in a library of its own.
RUNTIME_LIBS = $(INIH_LIBS) -ldl
# What a program adds when it links the static library.
STATIC_LINK_FLAGS := -Wl,--wrap=exit,--wrap=__libc_start_main

.PHONY: runtime
runtime: $(STATIC_LIB) $(SHARED_LIB)

$(STATIC_LIB): $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(call say,AR,$@)$(AR) rcs $@ $^

# nodelete: workers and the exit handler outlive any dlclose.
$(BUILD)/lib/$(SONAME): $(SHARED_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,-z,nodelete -Wl,-Bsymbolic-functions $^ $(RUNTIME_LIBS) -o $@

$(SHARED_LIB): $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

# Each folder may use only those before it.
RUNTIME_LAYERS := os settings record future task executor wait submit time compose cancel io \
	pool forkjoin sync loop external policy stored api

.PHONY: lint-layers
lint: lint-layers
lint-layers:
	@sh mk/layers.sh $(RUNTIME_LAYERS)
