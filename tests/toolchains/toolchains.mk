# The generator with each supported libclang and with musl, and our C with the newest compilers.
LLVM_VERSIONS := 14 19
CI_PACKAGES += $(LLVM_VERSIONS:%=libclang-%-dev) musl-tools
CI_TESTS += $(LLVM_VERSIONS:%=test-llvm-%) test-llvm-newest test-newest-compilers test-musl-generator
.PHONY: $(LLVM_VERSIONS:%=test-llvm-%) test-llvm-newest test-newest-compilers test-musl-generator

# conda-forge's newest clang and gcc. Delete the folder to get newer ones.
CI_PACKAGES += ca-certificates
NEWEST_DIR ?= $(abspath $(BUILD))/newest
NEWEST_GCC = $(NEWEST_DIR)/bin/$(shell uname -m)-conda-linux-gnu-gcc
$(NEWEST_DIR)/installed:
	@command -v micromamba >/dev/null || \
		{ echo "micromamba is not on the PATH. It installs the newest gcc and clang." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge \
		clangdev gxx_impl_linux-$(subst x86_64,64,$(shell uname -m))
	@touch $@

# $(call test_libclang,NAME,LLVM_DIR,MORE_GOALS): builds only the generator again, and runs the
# scripts that use it. One compiler is enough for its output, since `make test` tries the others.
define test_libclang
	+$(MAKE) -s BUILD=$(BUILD)/llvm-$1 LLVM_DIR=$2 CFLAGS=-O0 generator
	readelf -d $(BUILD)/llvm-$1/bin/asyncgen | grep -F '[$2/lib]'
	+COMPILERS=gcc $(MAKE) --no-print-directory ASYNCGEN=$(BUILD)/llvm-$1/bin/asyncgen \
		$(GEN_SCRIPTS:%=test-gen-%) test-check test-flags $3
endef

$(LLVM_VERSIONS:%=test-llvm-%): test-llvm-%:
	$(call test_libclang,$*,/usr/lib/llvm-$*)

test-llvm-newest: $(NEWEST_DIR)/installed
	$(call test_libclang,newest,$(NEWEST_DIR),test-flags-every GCC=$(NEWEST_GCC))

test-newest-compilers: export COMPILERS = $(NEWEST_GCC) $(NEWEST_DIR)/bin/clang
test-newest-compilers: $(NEWEST_DIR)/installed $(ASYNCGEN)
	@sh tests/toolchains/headers.sh
	@$(GEN_ENVIRONMENT) sh tests/gen/golden.sh
	@$(GEN_ENVIRONMENT) sh tests/gen/misuse.sh
	@$(GEN_ENVIRONMENT) sh tests/gen/macros.sh

# Debian has no libclang for musl, so this program is linked with glibc's and cannot run. It shows
# that the generator compiles with musl's headers, and needs no function that musl lacks.
test-musl-generator: $(abspath $(BUILD))/cross/musl/libinih.a
	@mkdir -p $(BUILD)/musl-generator/include
	cp -u $$(pkg-config --variable=includedir inih)/ini.h $(BUILD)/musl-generator/include
	+$(MAKE) -s BUILD=$(BUILD)/musl-generator CC=musl-gcc CFLAGS='-O0 -Werror' INIH_LIBS=$< \
		CPPFLAGS='-isystem $(BUILD)/musl-generator/include' LDFLAGS=-Wl,--allow-shlib-undefined generator
	readelf -l $(BUILD)/musl-generator/bin/asyncgen | grep ld-musl
