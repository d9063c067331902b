# Durable calls in real processes that are killed, paused, forked and given bad stores. ONLY=word
# selects scenarios.
include tests/support/support.mk

CRASHES := tests/durable/crashes
CRASHES_SOURCES := $(addprefix $(CRASHES)/,bodies.c ledger.c main.c producer.c storm.c)
CRASHES_PROGRAM := $(BUILD)/$(CRASHES)/program
CRASHES_CLOCK := $(BUILD)/$(CRASHES)/clock.so
$(call stubs,$(CRASHES)/calls.h,$(CRASHES)/async.ini,$(CRASHES_SOURCES))

$(CRASHES_PROGRAM): $(call objects,$(CRASHES_SOURCES)) $(call stub_objects,$(CRASHES)/calls.h) \
		$(DURABLE_STATIC_LIB) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(DURABLE_LIBS) $(INIH_LIBS) -o $@

# PostgreSQL loads this too, so it has no sanitizer.
$(CRASHES_CLOCK): $(CRASHES)/clock.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) -shared -fPIC $< -o $@

CRASHES_TOOLS := $(CRASHES_PROGRAM) $(CRASHES_CLOCK) $(ASYNCGEN_JOBS)
CRASHES_RUN = PROGRAM='$(abspath $(CRASHES_PROGRAM))' CLOCK_LIBRARY='$(abspath $(CRASHES_CLOCK))' \
	ASYNCGEN_JOBS='$(abspath $(ASYNCGEN_JOBS))' ONLY='$(ONLY)' env -u TEST_STORE $(CRASHES_SERVER) sh

CRASHES_STORES := sqlite $(call with_postgresql,postgresql)
CRASHES_TESTS := $(foreach part,kills workers stores clocks,$(CRASHES_STORES:%=test-durable-$(part)-%))
CRASHES_CI_TESTS := $(CRASHES_STORES:%=test-durable-thousand-kills-%)
$(filter %-postgresql,$(CRASHES_TESTS) $(CRASHES_CI_TESTS)): \
	private CRASHES_SERVER := sh tests/durable/postgresql/server.sh with-server

TEST_PACKAGES += jq sqlite3 strace $(call with_postgresql,postgresql)
TESTS += test-durable-crashes
CI_TESTS += $(CRASHES_CI_TESTS)
.PHONY: $(CRASHES_TESTS) $(CRASHES_CI_TESTS)
test-durable-crashes: $(CRASHES_TESTS)

test-durable-kills-%: private CRASHES_ARGUMENTS := 100
$(CRASHES_TESTS): test-durable-%: $(CRASHES_TOOLS)
	@$(CRASHES_RUN) $(CRASHES)/$(firstword $(subst -, ,$*)).sh $(CRASHES_ARGUMENTS)
$(CRASHES_CI_TESTS): $(CRASHES_TOOLS)
	@$(CRASHES_RUN) $(CRASHES)/kills.sh 1000
