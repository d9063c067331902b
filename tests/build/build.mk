# Installing, packaging and the four build systems.
TEST_PACKAGES += autoconf automake cmake meson ninja-build

BUILD_SYSTEMS := make cmake-make cmake-ninja meson autotools
BUILD_SCRIPTS := install libraries durable deps layers portable output unchanged
build_script = @ASYNCGEN='$(abspath $(ASYNCGEN))' BUILD='$(BUILD)' VERSION=$(VERSION) sh tests/build/$1

TESTS += test-build
.PHONY: $(addprefix test-build-,$(BUILD_SYSTEMS) $(BUILD_SCRIPTS) release)
test-build: $(addprefix test-build-,$(BUILD_SYSTEMS) $(BUILD_SCRIPTS))

$(BUILD_SCRIPTS:%=test-build-%): test-build-%: all
	$(call build_script,$*.sh)

test-build-output: $(BUILD)/examples/demo

$(BUILD_SYSTEMS:%=test-build-%): test-build-%: all
	$(call build_script,systems.sh $*)

CI_TESTS += test-build-release
CI_PACKAGES += git
test-build-release:
	$(call build_script,release.sh)
