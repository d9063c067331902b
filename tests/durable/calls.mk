# Durable calls as a program uses them, on each kind of store. ONLY=word selects tests or files.
include tests/support/support.mk

TEST_PACKAGES += sqlite3 $(call with_postgresql,postgresql)

CALLS := tests/durable/calls
CALLS_DIR := $(BUILD)/$(CALLS)
CALLS_SOURCES := $(wildcard $(CALLS)/*.c)
CALLS_PROGRAMS := $(addprefix $(CALLS_DIR)/,suite peer producer next_release)

$(call stubs,$(CALLS)/calls.h,$(CALLS)/calls.ini,$(CALLS_SOURCES) $(CALLS)/programs/peer.c)
$(call stubs,$(CALLS)/programs/submitted.h,$(CALLS)/programs/jobs.ini,$(CALLS)/programs/producer.c,--submit-only)
$(call stubs,$(CALLS)/programs/released.h,$(CALLS)/programs/jobs.ini,$(CALLS)/programs/next_release.c)
$(call objects,$(CALLS)/database.c): private PART_FLAGS += $(call with_postgresql,-DWITH_POSTGRESQL $(POSTGRESQL_CFLAGS))
$(call objects,$(CALLS_SOURCES)): private PART_FLAGS += $(if $(findstring thread,$(SANITIZE)),-DTESTS_CANNOT_FORK_WITH_THREADS)

$(CALLS_DIR)/suite: $(call objects,$(CALLS_SOURCES)) $(call stub_objects,$(CALLS)/calls.h) $(HARNESS) $(CHECKS)
$(CALLS_DIR)/peer: $(call objects,$(addprefix $(CALLS)/,programs/peer.c bodies.c board.c)) \
	$(call stub_objects,$(CALLS)/calls.h)
$(CALLS_DIR)/producer: $(call objects,$(CALLS)/programs/producer.c) \
	$(call stub_objects,$(CALLS)/programs/submitted.h)
$(CALLS_DIR)/next_release: $(call objects,$(CALLS)/programs/next_release.c) \
	$(call stub_objects,$(CALLS)/programs/released.h)

$(CALLS_PROGRAMS): $(SUPPORT) $(DURABLE_STATIC_LIB) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(DURABLE_STATIC_LIB) $(STATIC_LIB) $(DURABLE_LIBS) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

CALLS_TESTS := test-durable-calls $(call with_postgresql,test-durable-calls-postgresql)
test-durable-calls: CALLS_STORE := env -u TEST_STORE
test-durable-calls-postgresql: CALLS_STORE := sh tests/durable/postgresql/server.sh with-server
$(CALLS_TESTS): $(CALLS_PROGRAMS) $(ASYNCGEN_JOBS)
	ASYNCGEN_JOBS=$(ASYNCGEN_JOBS) $(CALLS_STORE) $(CALLS_DIR)/suite $(ONLY)

TESTS += $(CALLS_TESTS)
SANITIZED_TESTS += $(CALLS_TESTS)
