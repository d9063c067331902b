# Fails the Nth allocation and the Nth thread start, for every N. ONLY=word selects scenarios.
include tests/support/support.mk

FAULTS_DIR := $(BUILD)/tests/faults
FAULTS_SOURCES := $(wildcard tests/faults/*.c)
FAULTS_WRAPPED := malloc calloc realloc aligned_alloc strdup mmap fopen atexit pthread_setspecific \
	pthread_create
# Empty where there is no LeakSanitizer.
LEAK_CHECK ?= $(if $(findstring thread,$(SANITIZE)),,-fsanitize=leak)
FAULTS_BUILDS := pooled $(if $(LEAK_CHECK),unpooled)
FAULTS_PROGRAMS := $(addprefix $(FAULTS_DIR)/,$(FAULTS_BUILDS) $(FAULTS_BUILDS:%=stored-%))

$(call stubs,tests/faults/subjects.h,tests/faults/faults.ini,$(FAULTS_SOURCES) tests/faults/stored/stored.c)

$(addprefix $(FAULTS_DIR)/,pooled unpooled): $(call objects,$(FAULTS_SOURCES))
# These have a program of their own, so that the other trials start no durable executor.
$(addprefix $(FAULTS_DIR)/stored-,pooled unpooled): $(call stub_objects,tests/durable/provider/kept.h) \
	$(call objects,$(addprefix tests/faults/,stored/stored.c inject.c subjects.c trial.c) \
		$(addprefix tests/durable/provider/,kept.c memory.c memory_worker.c))

# The runtime gives up its task pool when it sees this symbol of the checker's, so one build hides it.
$(FAULTS_DIR)/pooled $(FAULTS_DIR)/stored-pooled: private FAULTS_HIDDEN := __lsan_do_leak_check
$(FAULTS_PROGRAMS): $(call stub_objects,tests/faults/subjects.h) $(SUPPORT) $(HARNESS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LEAK_CHECK) $(call wrap_flags,$(FAULTS_WRAPPED) pthread_join $(FAULTS_HIDDEN)) \
		$(filter %.o,$^) $(STATIC_LIB) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

.PHONY: test-fault-sites
test-faults: $(FAULTS_BUILDS:%=$(FAULTS_DIR)/%)
test-faults-stored: $(FAULTS_BUILDS:%=$(FAULTS_DIR)/stored-%)
test-faults test-faults-stored:
	set -e; for program in $^; do $(RUN) $$program $(ONLY); done

test-fault-sites: $(FAULTS_PROGRAMS)
	WRAPPED='$(FAULTS_WRAPPED)' sh tests/faults/sites.sh $^

TESTS += test-faults test-faults-stored
SANITIZED_TESTS += test-faults test-faults-stored
CI_TESTS += test-fault-sites
