# Everything is compiled and linked for macOS and FreeBSD, with zig cc. Nothing that this builds is run.
ZIG_DIR ?= $(CROSS_DIR)/zig
ZIG_HEADERS := $(ZIG_DIR)/lib/zig/libc/include
ZIG_TARGET_macos := aarch64-macos
ZIG_TARGET_freebsd := x86_64-freebsd
STUB_TARGET_macos := --target=arm64-apple-macos13 -nostdlibinc -isystem $(ZIG_HEADERS)/any-macos-any
STUB_TARGET_freebsd := --target=x86_64-unknown-freebsd14 -nostdlibinc \
	-isystem $(ZIG_HEADERS)/x86_64-freebsd-none -isystem $(ZIG_HEADERS)/generic-freebsd
# For recipes, where $* is the system. Without optimization, zig would add UBSan.
ZIG_CC = $(ZIG_DIR)/bin/zig cc -target $(ZIG_TARGET_$*) -O0 -g0 -fno-sanitize=undefined

$(ZIG_DIR)/installed:
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge zig=0.15
	@touch $@

# Neither system's packages are at hand. So this system's headers are used, and one object stands in
# for all the libraries: it has an empty function for each of theirs. Any other missing symbol fails.
FOREIGN := $(CROSS_DIR)/foreign
$(FOREIGN)/libraries.c:
	@mkdir -p $(@D)/include
	cd /usr/include && cp -rL ini.h sqlite3.h json-c $(@D)/include
	nm -D --defined-only $(LLVM_DIR)/lib/libclang.so \
		$(foreach name,inih sqlite3 json-c $(call with_postgresql,pq),"$$($(CC) -print-file-name=lib$(name).so)") | \
		sed -n 's/.* T \(\(ini_\|sqlite3_\|json_\|PQ\|clang_\)[A-Za-z0-9_]*\).*/void \1(void) {}/p' >$@

# zig does not know -Bsymbolic-functions, although FreeBSD's own linker does.
.PHONY: test-macos test-freebsd
test-macos test-freebsd: export ZIG_GLOBAL_CACHE_DIR = $(CROSS_DIR)/zig-cache
test-macos test-freebsd: export ZIG_LOCAL_CACHE_DIR = $(CROSS_DIR)/zig-cache
test-macos test-freebsd: test-%: $(ZIG_DIR)/installed $(FOREIGN)/libraries.c $(ASYNCGEN)
	$(ZIG_CC) -fPIC -fvisibility=hidden -c $(FOREIGN)/libraries.c -o $(FOREIGN)/$*.o
	$(MAKE) --no-print-directory BUILD=$(CROSS_DIR)/$* CC='$(ZIG_CC)' CFLAGS=-Werror LLVM_DIR=$(LLVM_DIR) \
		CPPFLAGS='-isystem $(FOREIGN)/include' LDFLAGS='$(FOREIGN)/$*.o $(if $(filter freebsd,$*),-Wl$(comma)-z$(comma)defs)' \
		OWN_CALLS_LDFLAGS= INIH_LIBS= JSON_LIBS= SQLITE_LIBS=-lm POSTGRESQL_LIBS= CLANG_LIBS= durable generator
	ASYNCGEN=$(abspath $(ASYNCGEN)) LIBRARY_DIR=$(CROSS_DIR)/$*/lib TARGET_CC='$(ZIG_CC)' \
		TARGET_CXX='$(subst zig cc,zig c++,$(ZIG_CC))' STUB_TARGET='$(STUB_TARGET_$*)' sh tests/cross/symbols.sh $*

CI_TESTS += test-macos test-freebsd
CI_PACKAGES += llvm
