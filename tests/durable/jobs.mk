# asyncgen-jobs: its command line, and the same checks against each store.
TEST_PACKAGES += jq sqlite3 $(call with_postgresql,postgresql)

JOBS_TESTS := $(addprefix test-durable-jobs-,usage sqlite $(call with_postgresql,postgresql))
TESTS += test-durable-jobs
.PHONY: $(JOBS_TESTS)
test-durable-jobs: $(JOBS_TESTS)

test-durable-jobs-postgresql: JOBS_SERVER := sh tests/durable/postgresql/server.sh with-server
$(JOBS_TESTS): test-durable-jobs-%: $(ASYNCGEN_JOBS)
	@ASYNCGEN_JOBS='$(abspath $<)' VERSION=$(VERSION) $(JOBS_SERVER) sh tests/durable/jobs/$*.sh
