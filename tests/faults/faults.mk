# Fails the Nth allocation and the Nth thread start, for every N. ONLY=word selects scenarios.
include tests/support/support.mk

FAULTS_DIR := $(BUILD)/tests/faults
FAULTS_SOURCES := $(wildcard tests/faults/*.c)
FAULTS_WRAPPED := malloc calloc realloc aligned_alloc strdup mmap fopen atexit pthread_setspecific \
	pthread_create
# Empty where there is no LeakSanitizer.
LEAK_CHECK ?= $(if $(findstring thread,$(SANITIZE)),,-fsanitize=leak)
FAULTS_PROGRAMS := $(FAULTS_DIR)/pooled $(if $(LEAK_CHECK),$(FAULTS_DIR)/unpooled)

$(call stubs,tests/faults/subjects.h,tests/faults/faults.ini,$(FAULTS_SOURCES))

# The runtime gives up its task pool when it sees this symbol of the checker's, so one build hides it.
$(FAULTS_DIR)/pooled: private FAULTS_HIDDEN := __lsan_do_leak_check
$(FAULTS_PROGRAMS): $(call objects,$(FAULTS_SOURCES)) $(call stub_objects,tests/faults/subjects.h) \
		$(SUPPORT) $(HARNESS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LEAK_CHECK) $(foreach name,$(FAULTS_WRAPPED) pthread_join $(FAULTS_HIDDEN),-Wl,--wrap=$(name)) \
		$^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

.PHONY: test-faults test-fault-sites
test-faults: $(FAULTS_PROGRAMS)
	set -e; for program in $^; do $(RUN) $$program $(ONLY); done

test-fault-sites: $(FAULTS_PROGRAMS)
	WRAPPED='$(FAULTS_WRAPPED)' sh tests/faults/sites.sh $^

TESTS += test-faults
SANITIZED_TESTS += test-faults
CI_TESTS += test-fault-sites
