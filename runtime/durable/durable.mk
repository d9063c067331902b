# libasyncgen-durable, static and shared. It uses only the runtime's public headers.
# `make POSTGRESQL=no` builds it without libpq.
POSTGRESQL ?= $(if $(wildcard runtime/durable/postgresql/*.c),yes,no)
JSON_LIBS ?= -ljson-c
SQLITE_LIBS ?= -lsqlite3
POSTGRESQL_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libpq 2>/dev/null))
POSTGRESQL_LIBS ?= -lpq

with_postgresql = $(if $(filter yes,$(POSTGRESQL)),$1)
durable_sources = $(wildcard $(1:%=runtime/durable/%/*.c))
STORE_SOURCES := $(call durable_sources,store sqlite $(call with_postgresql,postgresql))
DURABLE_SOURCES := $(STORE_SOURCES) $(call durable_sources,codec engine)
DURABLE_OBJECTS := $(call objects,$(DURABLE_SOURCES))
DURABLE_FLAGS = -Iruntime/durable $(call with_postgresql,-DWITH_POSTGRESQL $(POSTGRESQL_CFLAGS))
DURABLE_LIBS = $(SQLITE_LIBS) $(JSON_LIBS) $(call with_postgresql,$(POSTGRESQL_LIBS))

DURABLE_STATIC_LIB := $(BUILD)/lib/libasyncgen-durable.a
DURABLE_SHARED_LIB := $(BUILD)/lib/libasyncgen-durable.so
DURABLE_SONAME := libasyncgen-durable.so.$(ABI)

$(DURABLE_OBJECTS): PART_FLAGS = $(DURABLE_FLAGS) -fPIC -fvisibility=hidden
LINT_FLAGS += $(DURABLE_FLAGS)

.PHONY: durable
durable: $(DURABLE_STATIC_LIB) $(DURABLE_SHARED_LIB)

$(DURABLE_STATIC_LIB): $(DURABLE_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/lib/$(DURABLE_SONAME): $(DURABLE_OBJECTS) $(SHARED_LIB)
	$(LINK) -shared -Wl,-soname,$(DURABLE_SONAME) -Wl,-z,nodelete $(DURABLE_OBJECTS) \
		-L$(BUILD)/lib -lasyncgen $(DURABLE_LIBS) -o $@

$(DURABLE_SHARED_LIB): $(BUILD)/lib/$(DURABLE_SONAME)
	ln -sf $(DURABLE_SONAME) $@
