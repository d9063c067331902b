# The runtime's tests on other processors and with other C libraries.
# For example: make test-musl CROSS_TESTS=test-property
CROSS_DIR := $(abspath $(BUILD))/cross
CROSS_SOURCES := $(CROSS_DIR)/sources
CROSS_TESTS ?= test-runtime test-policy test-property test-faults test-faults-stored test-process

CROSS_TARGET_aarch64 := aarch64-linux-gnu
CROSS_TARGET_armhf := arm-linux-gnueabihf
CROSS_TARGET_i386 := i686-linux-gnu
CROSS_RUN_aarch64 := qemu-aarch64 -L /usr/aarch64-linux-gnu
CROSS_RUN_armhf := qemu-arm -L /usr/arm-linux-gnueabihf
# An x86-64 kernel usually runs i386 programs itself. They then name the cross compiler's C library.
I386_LIBS := /usr/i686-linux-gnu/lib
CROSS_RUN_i386 = $(if $(shell $(I386_LIBS)/ld-linux.so.2 --version 2>/dev/null),,qemu-i386)
I386_FETCHED := $(CROSS_SOURCES)/usr/lib/i386-linux-gnu
CROSS_SETTINGS_i386 := CFLAGS='-O1 -Werror' JSON_LIBS=$(I386_FETCHED)/libjson-c.so \
	SQLITE_LIBS='$(I386_FETCHED)/libsqlite3.so -lm' POSTGRESQL=no \
	LDFLAGS=-Wl,--dynamic-linker=$(I386_LIBS)/ld-linux.so.2,--disable-new-dtags,-rpath,$(I386_LIBS):$(I386_FETCHED)
CROSS_SETTINGS_armhf := CFLAGS='-O1 -Werror'
# These are for recipes, where $* is the platform.
CROSS_CC = $(if $(CROSS_TARGET_$*),$(CROSS_TARGET_$*)-gcc,$*-gcc)
CROSS_AR = $(if $(CROSS_TARGET_$*),$(CROSS_TARGET_$*)-ar,$(AR))

$(CROSS_SOURCES)/fetched: tests/cross/fetch.sh tests/cross/apt.sh
	sh $< $(@D)
	@touch $@

# From source, because Debian's build needs glibc's fortified functions.
$(CROSS_DIR)/%/libcunit.a: $(CROSS_SOURCES)/fetched
	@mkdir -p $(@D)/cunit
	cd $(@D)/cunit && $(CROSS_CC) -w -I$(CROSS_SOURCES)/include/CUnit -c \
		$(CROSS_SOURCES)/cunit/CUnit/Sources/Framework/*.c $(CROSS_SOURCES)/cunit/CUnit/Sources/Basic/Basic.c
	$(CROSS_AR) rcs $@ $(@D)/cunit/*.o

$(CROSS_DIR)/%/libinih.a: $(CROSS_SOURCES)/fetched
	@mkdir -p $(@D)
	cp $(CROSS_SOURCES)/usr/lib/$(CROSS_TARGET_$*:i686-%=i386-%)/libinih.a $@

# The system's own build needs nothing else that musl lacks.
$(CROSS_DIR)/musl/libinih.a:
	@mkdir -p $(@D)
	objcopy --redefine-sym fopen64=fopen "$$($(CC) -print-file-name=libinih.a)" $@

CROSS_GOALS := test-aarch64 test-armhf test-i386 test-musl
.PHONY: $(CROSS_GOALS)
$(CROSS_GOALS): test-%: $(CROSS_DIR)/%/libcunit.a $(CROSS_DIR)/%/libinih.a $(ASYNCGEN)
	$(MAKE) --no-print-directory BUILD=$(<D) ASYNCGEN=$(ASYNCGEN) CC=$(CROSS_CC) AR=$(CROSS_AR) \
		STUB_TARGET=$(CROSS_TARGET_$*:%=--target=%) RUN='$(CROSS_RUN_$*)' \
		CPPFLAGS='-isystem $(CROSS_SOURCES)/include' INIH_LIBS=$(<D)/libinih.a CUNIT_LIBS=$< LEAK_CHECK= \
		$(CROSS_SETTINGS_$*) $(CROSS_TESTS)
test-musl: CROSS_TESTS += test-links
# Its thousands of forks take long under qemu, and do not depend on the processor. i386 runs it with 32 bits.
test-aarch64 test-armhf: CROSS_TESTS := $(filter-out test-faults,$(CROSS_TESTS))
test-i386: CROSS_TESTS += test-durable-codec test-durable-store

# Debian 13's glibc, whose exit holds a lock. The usual objects are linked again to run with it.
NEW_GLIBC := $(CROSS_DIR)/glibc-2.41
$(NEW_GLIBC)/fetched: tests/cross/fetch-glibc.sh tests/cross/apt.sh
	sh $< $(@D)
	@touch $@

.PHONY: test-new-glibc
test-new-glibc: $(NEW_GLIBC)/fetched $(PROCESS_PROGRAMS) $(LINKS_PROGRAMS)
	$(MAKE) --no-print-directory PROCESS_DIR=$(NEW_GLIBC)/tests LDFLAGS='$(LDFLAGS) -B$(NEW_GLIBC)/lib' \
		PROCESS_LOADER=-Wl,--dynamic-linker=$(NEW_GLIBC)/loader,-rpath,$(NEW_GLIBC)/lib test-process test-links
	ldd $(NEW_GLIBC)/tests/scenes | grep -F $(NEW_GLIBC)/lib/libc.so

# The oldest glibc that is supported, from conda-forge. The runtime is built against its headers and
# libraries, and the programs run with it. None is fully static, since the system's libgcc_eh.a
# needs a newer glibc.
OLD_GLIBC := $(CROSS_DIR)/glibc-2.28
OLD_ROOT = $(OLD_GLIBC)/$(shell uname -m)-conda-linux-gnu/sysroot
OLD_LIBS = $(OLD_ROOT)/lib64
$(OLD_GLIBC)/fetched:
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge \
		sysroot_linux-$(subst x86_64,64,$(shell uname -m))=2.28
	cp $$(pkg-config --variable=includedir inih)/ini.h $(OLD_ROOT)/usr/include
	@touch $@

.PHONY: test-old-glibc
test-old-glibc: $(OLD_GLIBC)/fetched
	$(MAKE) --no-print-directory BUILD=$(OLD_GLIBC)/build CFLAGS='-O0 -Werror' \
		CC='$(CC) --sysroot=$(OLD_ROOT) -B$(OLD_ROOT)/usr/lib64 -L$(OLD_LIBS)' \
		INIH_LIBS="$$($(CC) -print-file-name=libinih.a)" \
		PROCESS_LOADER=-Wl,--dynamic-linker=$(OLD_LIBS)/ld-2.28.so,--disable-new-dtags,-rpath,$(OLD_LIBS) \
		SKIP_LINKS=fully-static test-links

CI_TESTS += $(CROSS_GOALS) test-new-glibc test-old-glibc
CI_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross \
	gcc-i686-linux-gnu libc6-dev-i386-cross qemu-user musl-tools
