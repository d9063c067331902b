# The tests of `asyncgen check`.
LINT_SKIP += tests/check/cases/% tests/check/project/%
CHECK_SCRIPTS := cases command database

TESTS += test-check
.PHONY: $(CHECK_SCRIPTS:%=test-check-%)
test-check: $(CHECK_SCRIPTS:%=test-check-%)

$(CHECK_SCRIPTS:%=test-check-%): test-check-%: $(ASYNCGEN)
	@ASYNCGEN="$(abspath $(ASYNCGEN))" sh tests/check/$*.sh

CI_TESTS += test-check-libclang
CI_PACKAGES += libclang-14-dev libclang-19-dev
.PHONY: test-check-libclang
test-check-libclang:
	for version in 14 19; do \
		$(MAKE) --no-print-directory BUILD=$(BUILD)/llvm-$$version LLVM_DIR=/usr/lib/llvm-$$version \
			test-check || exit; \
	done
