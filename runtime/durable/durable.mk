# libasyncgen-durable, static and shared, and asyncgen-jobs. They use only the runtime's public
# headers. `make POSTGRESQL=no` builds them without libpq.
POSTGRESQL ?= yes
ifneq ($(words $(POSTGRESQL)) $(filter-out yes no,$(POSTGRESQL)),1 )
$(error POSTGRESQL is '$(POSTGRESQL)'; give yes or no)
endif
JSON_LIBS ?= -ljson-c
SQLITE_LIBS ?= -lsqlite3 -lm
POSTGRESQL_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libpq 2>/dev/null))
POSTGRESQL_LIBS ?= -lpq

with_postgresql = $(if $(filter yes,$(POSTGRESQL)),$1)
durable_sources = $(wildcard $(1:%=runtime/durable/%/*.c))
STORE_SOURCES := $(call durable_sources,os os/$(OS) store sqlite $(call with_postgresql,postgresql))
DURABLE_SOURCES := $(STORE_SOURCES) $(call durable_sources,codec engine)
DURABLE_OBJECTS := $(call objects,$(DURABLE_SOURCES))
DURABLE_FLAGS = -Iruntime/durable $(call with_postgresql,-DWITH_POSTGRESQL $(POSTGRESQL_CFLAGS))
DURABLE_LIBS = $(SQLITE_LIBS) $(JSON_LIBS) $(call with_postgresql,$(POSTGRESQL_LIBS))
include runtime/durable/postgresql/postgresql.mk

DURABLE_STATIC_LIB := $(BUILD)/lib/libasyncgen-durable.a
DURABLE_SHARED_LIB := $(BUILD)/lib/$(call shared_name,asyncgen-durable)
DURABLE_SONAME := $(call soname,asyncgen-durable)

ASYNCGEN_JOBS := $(BUILD)/bin/asyncgen-jobs
JOBS_OBJECTS := $(call objects,$(call durable_sources,jobs))

$(DURABLE_OBJECTS): PART_FLAGS = $(DURABLE_FLAGS) -fPIC -fvisibility=hidden
$(JOBS_OBJECTS): PART_FLAGS = $(DURABLE_FLAGS)
LINT_FLAGS += $(DURABLE_FLAGS)

POSTGRESQL_SETTING := $(COMPILED)/obj/runtime/durable/postgresql-setting
$(call remember,$(POSTGRESQL_SETTING),$(POSTGRESQL))
$(DURABLE_OBJECTS) $(JOBS_OBJECTS): $(POSTGRESQL_SETTING)

.PHONY: durable
durable: $(call if_static,$(DURABLE_STATIC_LIB)) $(DURABLE_SHARED_LIB) $(ASYNCGEN_JOBS)

$(DURABLE_STATIC_LIB): $(DURABLE_OBJECTS) $(OS_SETTING)
	@mkdir -p $(@D)
	rm -f $@
	$(call say,AR,$@)$(AR) rcs $@ $(DURABLE_OBJECTS)

# A program's own run path does not serve the libraries that it loads, so this one has its own.
$(BUILD)/lib/$(DURABLE_SONAME): $(DURABLE_OBJECTS) $(SHARED_LIB)
	$(LINK) $(call shared_flags,asyncgen-durable) -Wl,-rpath,'$(ORIGIN)' \
		$(DURABLE_OBJECTS) -L$(BUILD)/lib -lasyncgen $(DURABLE_LIBS) -o $@

$(DURABLE_SHARED_LIB): $(BUILD)/lib/$(DURABLE_SONAME)
	ln -sf $(DURABLE_SONAME) $@

$(ASYNCGEN_JOBS): $(JOBS_OBJECTS) $(call objects,$(STORE_SOURCES)) $(OS_SETTING)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(SQLITE_LIBS) $(call with_postgresql,$(POSTGRESQL_LIBS)) -o $@

# Each folder may use only those before it.
DURABLE_LAYERS := os store codec sqlite postgresql engine jobs

.PHONY: lint-durable-layers
lint: lint-durable-layers
lint-durable-layers:
	@RUNTIME=runtime/durable sh mk/layers.sh $(DURABLE_LAYERS)
