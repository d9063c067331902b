# libasyncgen, static and shared. `make runtime` needs neither libclang nor m4.
include runtime/os/os.mk

# Each folder may use only those before it. They are linked in this order too, so that the
# constructors of the lower layers run first where priorities have no effect.
RUNTIME_LAYERS := os settings record future task executor wait submit time compose cancel io \
	pool forkjoin sync loop external policy stored api

RUNTIME_SOURCES := $(NATIVE_SOURCES) $(wildcard runtime/os/$(OS)/*.c $(RUNTIME_LAYERS:%=runtime/%/*.c))
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
# The part that the generator shares.
SETTINGS_SOURCES := $(wildcard runtime/settings/*.c) runtime/os/$(OS)/cpus.c \
	runtime/os/native/$(SYSTEM)_errors.c
SONAME := $(call soname,asyncgen)
SHARED_LIB := $(BUILD)/lib/$(call shared_name,asyncgen)

# A shared library's calls to its own functions go straight there. Mach-O does that unasked.
ifneq ($(SYSTEM),darwin)
OWN_CALLS_CFLAGS := -fno-semantic-interposition
OWN_CALLS_LDFLAGS := -Wl,-Bsymbolic-functions
endif
RUNTIME_FLAGS := -Iruntime -fPIC -fvisibility=hidden $(OWN_CALLS_CFLAGS)
$(RUNTIME_OBJECTS): PART_FLAGS = $(RUNTIME_FLAGS)

# The shared library's are compiled apart: see os/machine.h and os/linux/wrappers.c.
SHARED_OBJECTS := $(RUNTIME_SOURCES:%.c=$(COMPILED)/obj/shared/%.o)
$(SHARED_OBJECTS): $(COMPILED)/obj/shared/%.o: %.c
	@mkdir -p $(@D)
	$(call say,CC,$< (shared))$(CC) $(ALL_CFLAGS) $(RUNTIME_FLAGS) -DASYNC_SHARED_LIBRARY -MMD -MP -c $< -o $@

# What the runtime needs. Before glibc 2.34, dlopen is in a library of its own.
RUNTIME_LIBS = $(INIH_LIBS) $(if $(filter linux,$(SYSTEM)),-ldl)
# What a program adds when it links the static library.
ifeq ($(OS),linux)
STATIC_LINK_FLAGS := -Wl,--wrap=exit,--wrap=__libc_start_main
endif

.PHONY: runtime
runtime: $(call if_static,$(STATIC_LIB)) $(SHARED_LIB)

$(STATIC_LIB): $(RUNTIME_OBJECTS) $(OS_SETTING)
	@mkdir -p $(@D)
	rm -f $@
	$(call say,AR,$@)$(AR) rcs $@ $(RUNTIME_OBJECTS)

# It is pinned, because workers and the exit handler outlive any dlclose.
$(BUILD)/lib/$(SONAME): $(SHARED_OBJECTS) $(OS_SETTING)
	@mkdir -p $(@D)
	$(LINK) $(call shared_flags,asyncgen) $(OWN_CALLS_LDFLAGS) $(SHARED_OBJECTS) $(RUNTIME_LIBS) -o $@

$(SHARED_LIB): $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

.PHONY: lint-layers
lint: lint-layers
lint-layers:
	@sh mk/layers.sh $(RUNTIME_LAYERS)
