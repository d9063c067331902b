# The runtime in a real process: exit, fork, signals, dlclose, set-uid and memory checkers.
include tests/support/support.mk

PROCESS_DIR := $(BUILD)/tests/process
PROCESS_SOURCES := $(wildcard tests/process/*.c)
PROCESS_LATCH := $(call objects,tests/support/latch.c)
PROCESS_SCRIPT = PROGRAMS=$(abspath $(PROCESS_DIR)) LIBRARY=$(abspath $(STATIC_LIB)) RUN='$(RUN)' sh
wrap_flags = $(foreach name,$1,-Wl,--wrap=$(name))

$(call stubs,tests/process/actors.h,tests/process/process.ini,$(PROCESS_SOURCES))
$(call stubs,tests/process/plugin/plugin.h,tests/process/plugin/plugin.ini,tests/process/plugin/plugin.c,,-fPIC)

$(PROCESS_DIR)/scenes: $(call objects,$(PROCESS_SOURCES)) $(call stub_objects,tests/process/actors.h) \
		$(PROCESS_LATCH) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(call wrap_flags,clock_gettime syscall pthread_cond_timedwait pthread_create pthread_join) \
		$(STATIC_LINK_FLAGS) $^ $(RUNTIME_LIBS) -o $@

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
	$(LINK) $^ -ldl -o $@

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

.PHONY: test-process test-barrier test-checkers
test-process: $(addprefix $(PROCESS_DIR)/,scenes host plugin-shared.so plugin-static.so)
	$(PROCESS_SCRIPT) tests/process/run.sh

test-barrier: $(PROCESS_DIR)/scenes
	timeout 1800 $(RUN) $< four_calls_meet 1000000

test-checkers: $(addprefix $(PROCESS_DIR)/,errors errors-asan-program errors-asan-all)
	$(PROCESS_SCRIPT) tests/process/checkers.sh

TESTS += test-process
CI_TESTS += test-barrier test-checkers
CI_PACKAGES += valgrind
