# The checks that are too slow for `make test`. Other .mk files add to SANITIZED_TESTS and CI_TESTS.
.PHONY: sanitize sanitize-thread sanitize-address test-ci
sanitize:
	@$(MAKE) --no-print-directory sanitize-thread
	@$(MAKE) --no-print-directory sanitize-address

sanitize-thread:
	TSAN_OPTIONS=halt_on_error=1 \
		$(MAKE) --no-print-directory BUILD=$(BUILD)/tsan SANITIZE=thread $(SANITIZED_TESTS)

sanitize-address:
	ASAN_OPTIONS=detect_leaks=1 UBSAN_OPTIONS=print_stacktrace=1 \
		$(MAKE) --no-print-directory BUILD=$(BUILD)/asan SANITIZE=address,undefined $(SANITIZED_TESTS)

# One at a time, since some start builds of their own that share folders.
test-ci:
	@for goal in $(CI_TESTS); do $(MAKE) --no-print-directory $$goal || exit; done
