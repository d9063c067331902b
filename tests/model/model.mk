# SPIN models of the runtime's protocols. A change to one of those needs the same change here.
.PHONY: test-model
test-model:
	CC='$(CC)' sh tests/model/check.sh

CI_TESTS += test-model
CI_PACKAGES += spin
