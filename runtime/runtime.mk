# libasyncgen, static and shared. `make runtime` needs neither libclang nor m4.
RUNTIME_SOURCES := $(wildcard runtime/*/*.c)
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
SONAME := libasyncgen.so.$(ABI)

$(RUNTIME_OBJECTS): PART_FLAGS = -Iruntime -fPIC -fvisibility=hidden -fno-semantic-interposition

.PHONY: runtime
runtime: $(STATIC_LIB) $(SHARED_LIB)

$(STATIC_LIB): $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

# nodelete: workers and the exit handler outlive any dlclose.
$(BUILD)/lib/$(SONAME): $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,-z,nodelete -Wl,-Bsymbolic-functions $^ $(INIH_LIBS) -o $@

$(SHARED_LIB): $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

# Each folder may use only those before it.
RUNTIME_LAYERS := os settings record future task executor wait submit time compose cancel io \
	pool forkjoin sync loop external api

.PHONY: lint-layers
lint: lint-layers
lint-layers:
	@sh mk/layers.sh $(RUNTIME_LAYERS)
