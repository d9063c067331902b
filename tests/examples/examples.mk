# Runs every example, and compares what it does with other tools and known answers.
TEST_PACKAGES += curl sqlite3
TESTS += test-examples
SANITIZED_TESTS += test-examples

test-examples: examples $(ASYNCGEN_JOBS)
	@BUILD='$(abspath $(BUILD))' ASYNCGEN='$(abspath $(ASYNCGEN))' sh tests/examples/examples.sh
	@BUILD='$(abspath $(BUILD))' sh tests/examples/service.sh
