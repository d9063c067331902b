# What depends on the system that is being built for.

# SYSTEM is the compiler's target: linux, darwin or freebsd. `make deps` may have no compiler yet.
TARGET_MACROS := $(shell $(CC) $(CPPFLAGS) $(CFLAGS) -dM -E -x c /dev/null 2>/dev/null)
targets = $(filter $1,$(TARGET_MACROS))
SYSTEM := $(if $(call targets,__APPLE__),darwin,$(if $(call targets,__FreeBSD__),freebsd,linux))
ifeq ($(call targets,__linux__ __APPLE__ __FreeBSD__),)
ifneq ($(call targets,__STDC__),)
$(error $(CC) does not compile for Linux, macOS or FreeBSD. Another system needs files of its own in runtime/os/native)
endif
endif

# OS is the back end. `make OS=posix` chooses the POSIX one on Linux too. The environment is not
# consulted, since other tools set a variable of this name.
OS := $(if $(filter linux,$(SYSTEM)),linux,posix)
BACK_ENDS := $(filter linux,$(SYSTEM)) posix
ifneq ($(words $(OS)) $(filter-out $(BACK_ENDS),$(OS)),1 )
$(error OS is '$(OS)'; for $(SYSTEM), give one of: $(strip $(BACK_ENDS)))
endif

# A 32-bit machine gets 64 bits for times and file sizes. No public header depends on either.
ifeq ($(call targets,__LP64__),)
WIDE_TYPES := -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
# gcc would note in every file that an older release aligned 64-bit atomics otherwise.
ALL_CFLAGS += $(WIDE_TYPES) -Wno-psabi
endif

# $(call remember,FILE,VALUE): FILE holds VALUE, and is written again only when that changes.
remember = $(eval $(call remember_rules,$1,$(strip $2)))
define remember_rules
ifneq ($$(shell cat $1 2>/dev/null),$2)
.PHONY: $1
endif
$1:
	@mkdir -p $$(@D)
	@echo $2 >$$@
endef

# Only the choice of objects depends on the back end, so whatever links them depends on this.
OS_SETTING := $(BUILD)/os-setting
$(call remember,$(OS_SETTING),$(OS))

# $(call shared_name,NAME) is what programs link, and $(call soname,NAME) is what they then load.
# $(call shared_flags,NAME) makes one. PIN_FLAGS keeps a library loaded after dlclose.
ifeq ($(SYSTEM),darwin)
shared_name = lib$1.dylib
soname = lib$1.$(ABI).dylib
LOADED_FROM := @rpath/
shared_flags = -dynamiclib -install_name $(LOADED_FROM)$(call soname,$1)
ORIGIN := @loader_path
PIN_FLAGS :=
# Mach-O runs constructors in the order of linking, whatever their priority. The runtime's must run
# in order and before the program's, which only a shared library can ensure.
if_static =
else
shared_name = lib$1.so
soname = lib$1.so.$(ABI)
shared_flags = -shared -Wl,-soname,$(call soname,$1) $(PIN_FLAGS)
ORIGIN := $$ORIGIN
PIN_FLAGS := -Wl,-z,nodelete
if_static = $1
endif

NATIVE_SOURCES := $(wildcard runtime/os/native/$(SYSTEM)*.c) $(if $(filter darwin,$(SYSTEM)),,runtime/os/native/elf.c)
# Those of other systems need their headers, so tests/cross checks them.
FOREIGN_SOURCES := $(filter-out $(NATIVE_SOURCES),$(wildcard runtime/os/native/*.c))
LINT_SKIP += $(FOREIGN_SOURCES)

.PHONY: lint-portable
lint: lint-portable
lint-portable:
	@sh mk/portable.sh include runtime gen
