# How compiler flags reach libclang.
FLAGS_SCRIPTS := spelling meaning

TESTS += test-flags
.PHONY: $(FLAGS_SCRIPTS:%=test-flags-%) test-flags-every
test-flags: $(FLAGS_SCRIPTS:%=test-flags-%)

# test-flags-every is slow, so it runs only with the newest gcc and libclang, in test-llvm-newest.
$(FLAGS_SCRIPTS:%=test-flags-%) test-flags-every: test-flags-%: $(ASYNCGEN)
	@ASYNCGEN="$(abspath $(ASYNCGEN))" sh tests/flags/$*.sh
