# The runtime in a real process: exit, fork, signals, dlclose, set-uid and memory checkers.
include tests/support/support.mk

PROCESS_DIR := $(BUILD)/tests/process
PROCESS_SOURCES := $(wildcard tests/process/*.c)
PROCESS_LATCH := $(call objects,tests/support/latch.c)
PROCESS_SCRIPT = PROGRAMS=$(abspath $(PROCESS_DIR)) LIBRARY=$(abspath $(STATIC_LIB)) RUN='$(RUN)' sh
# Linker flags that make the programs run with another C library: see tests/cross.
PROCESS_LOADER ?=

$(call stubs,tests/process/actors.h,tests/process/process.ini,$(PROCESS_SOURCES))
$(call stubs,tests/process/plugin/plugin.h,tests/process/plugin/plugin.ini,tests/process/plugin/plugin.c,,-fPIC)

$(PROCESS_DIR)/scenes-tls: $(call objects,tests/process/tls/ballast.c)
$(PROCESS_DIR)/scenes $(PROCESS_DIR)/scenes-tls: $(call objects,$(PROCESS_SOURCES)) $(call stub_objects,tests/process/actors.h) \
		$(PROCESS_LATCH) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(call wrap_flags,clock_gettime syscall pthread_cond_timedwait pthread_create pthread_join) \
		$(STATIC_LINK_FLAGS) $(PROCESS_LOADER) $^ $(RUNTIME_LIBS) -o $@

PLUGIN_OBJECTS := $(call objects,tests/process/plugin/plugin.c) \
	$(call stub_objects,tests/process/plugin/plugin.h)
$(PROCESS_DIR)/plugin-shared.so: $(SHARED_LIB)
$(PROCESS_DIR)/plugin-static.so: $(STATIC_LIB)
$(PROCESS_DIR)/plugin-shared.so $(PROCESS_DIR)/plugin-static.so: $(PLUGIN_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared $(PLUGIN_OBJECTS) $(filter-out %.o,$^) -Wl,-rpath,$(abspath $(BUILD)/lib) $(INIH_LIBS) -o $@

$(call objects,tests/process/plugin/host.c tests/process/checked/errors.c): PART_FLAGS += -Itests/support
$(PROCESS_DIR)/host: $(call objects,tests/process/plugin/host.c)
	@mkdir -p $(@D)
	$(LINK) $(PROCESS_LOADER) $^ -ldl -o $@

# Plain for Valgrind; with AddressSanitizer in the program alone; and with it in the runtime too.
ERRORS_LINK = $(call wrap_flags,eventfd_write pthread_mutex_unlock) $(INIH_LIBS) -o $@
$(PROCESS_DIR)/errors: $(call objects,tests/process/checked/errors.c) $(PROCESS_LATCH) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(ERRORS_LINK)

$(PROCESS_DIR)/errors-asan-program $(PROCESS_DIR)/errors-asan-all: tests/process/checked/errors.c \
		$(PROCESS_LATCH) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -O0 -fsanitize=address -Itests/support -Iruntime $< $(PROCESS_LATCH) \
		$(if $(filter %-all,$@),$(RUNTIME_SOURCES) $(STATIC_LINK_FLAGS),$(STATIC_LIB)) $(ERRORS_LINK)

# One program, with the runtime linked in each way that changes how it learns of an exit.
LINKS_DIR := $(PROCESS_DIR)/links
LINKS_MAIN := $(call objects,tests/process/links/main.c)
LINKS_ENDING := $(call objects,tests/process/links/ending.c)
LINKS_LOADER := $(call objects,tests/process/links/loader.c)
LINKS := $(filter-out $(SKIP_LINKS),shared static fully-static no-flags indirect shared.so static.so)
LINKS_PROGRAMS := $(addprefix $(LINKS_DIR)/,$(LINKS) loader)
$(LINKS_ENDING) $(LINKS_LOADER): PART_FLAGS += -Itests/support -fPIC

$(addprefix $(LINKS_DIR)/,shared static no-flags fully-static indirect): $(LINKS_MAIN)
$(addprefix $(LINKS_DIR)/,shared shared.so): $(LINKS_ENDING) $(SHARED_LIB)
$(addprefix $(LINKS_DIR)/,static no-flags fully-static static.so): $(LINKS_ENDING) $(STATIC_LIB)
$(LINKS_DIR)/indirect: $(LINKS_DIR)/shared.so
$(LINKS_DIR)/loader: $(LINKS_LOADER)
$(LINKS_DIR)/static: private LINK_MODE = $(STATIC_LINK_FLAGS)
$(LINKS_DIR)/fully-static: private LINK_MODE = $(STATIC_LINK_FLAGS) -static
$(LINKS_DIR)/indirect: private LINK_MODE = -Wl,-rpath-link,$(BUILD)/lib
$(LINKS_DIR)/shared.so: private LINK_MODE = -shared -Wl,-soname,shared.so
$(LINKS_DIR)/static.so: private LINK_MODE = $(STATIC_LINK_FLAGS) -shared
$(filter-out %/fully-static,$(LINKS_PROGRAMS)): private LINK_PATHS = $(PROCESS_LOADER) \
	-Wl,-rpath,$(abspath $(BUILD)/lib):$(abspath $(LINKS_DIR))
$(LINKS_PROGRAMS):
	@mkdir -p $(@D)
	$(LINK) $(LINK_MODE) $(LINK_PATHS) $^ $(RUNTIME_LIBS) -o $@

PROCESS_PROGRAMS := $(addprefix $(PROCESS_DIR)/,scenes scenes-tls host plugin-shared.so plugin-static.so)

.PHONY: test-process test-links test-barrier test-checkers
test-process: $(PROCESS_PROGRAMS)
	$(PROCESS_SCRIPT) tests/process/run.sh

test-links: $(LINKS_PROGRAMS)
	$(PROCESS_SCRIPT) tests/process/links.sh $(LINKS)

test-barrier: $(PROCESS_DIR)/scenes
	timeout 1800 $(RUN) $< four_calls_meet 1000000

test-checkers: $(addprefix $(PROCESS_DIR)/,errors errors-asan-program errors-asan-all)
	$(PROCESS_SCRIPT) tests/process/checkers.sh

TESTS += test-process test-links
CI_TESTS += test-barrier test-checkers
CI_PACKAGES += valgrind
