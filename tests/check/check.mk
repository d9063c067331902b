# The tests of `asyncgen check`.
LINT_SKIP += tests/check/cases/% tests/check/project/%
CHECK_SCRIPTS := cases command database

TESTS += test-check
.PHONY: $(CHECK_SCRIPTS:%=test-check-%)
test-check: $(CHECK_SCRIPTS:%=test-check-%)

$(CHECK_SCRIPTS:%=test-check-%): test-check-%: $(ASYNCGEN)
	@ASYNCGEN="$(abspath $(ASYNCGEN))" sh tests/check/$*.sh
