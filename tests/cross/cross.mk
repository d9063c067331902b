# The runtime's tests on another processor and with another C library.
# For example: make test-musl CROSS_TESTS=test-property
CROSS_DIR := $(abspath $(BUILD))/cross
CROSS_SOURCES := $(CROSS_DIR)/sources
CROSS_TESTS ?= test-runtime test-property test-faults test-process

CROSS_CC_aarch64 := aarch64-linux-gnu-gcc
CROSS_AR_aarch64 := aarch64-linux-gnu-ar
CROSS_RUN_aarch64 := qemu-aarch64 -L /usr/aarch64-linux-gnu
CROSS_CC_musl := musl-gcc
CROSS_AR_musl := $(AR)

$(CROSS_SOURCES)/fetched: tests/cross/fetch.sh
	sh $< $(@D)
	@touch $@

# From source, because Debian's build needs glibc's fortified functions.
$(CROSS_DIR)/%/libcunit.a: $(CROSS_SOURCES)/fetched
	@mkdir -p $(@D)/cunit
	cd $(@D)/cunit && $(CROSS_CC_$*) -O1 -w -I$(CROSS_SOURCES)/include/CUnit -c \
		$(CROSS_SOURCES)/cunit/CUnit/Sources/Framework/*.c $(CROSS_SOURCES)/cunit/CUnit/Sources/Basic/Basic.c
	$(CROSS_AR_$*) rcs $@ $(@D)/cunit/*.o

$(CROSS_DIR)/aarch64/libinih.a: $(CROSS_SOURCES)/fetched
	@mkdir -p $(@D)
	cp $(CROSS_SOURCES)/inih/usr/lib/aarch64-linux-gnu/libinih.a $@

# The system's own build needs nothing else that musl lacks.
$(CROSS_DIR)/musl/libinih.a:
	@mkdir -p $(@D)
	objcopy --redefine-sym fopen64=fopen "$$($(CC) -print-file-name=libinih.a)" $@

.PHONY: test-aarch64 test-musl
test-aarch64 test-musl: test-%: $(CROSS_DIR)/%/libcunit.a $(CROSS_DIR)/%/libinih.a $(ASYNCGEN)
	$(MAKE) --no-print-directory BUILD=$(<D) ASYNCGEN=$(ASYNCGEN) CC=$(CROSS_CC_$*) AR=$(CROSS_AR_$*) \
		RUN='$(CROSS_RUN_$*)' CPPFLAGS='-isystem $(CROSS_SOURCES)/include' INIH_LIBS=$(<D)/libinih.a \
		CUNIT_LIBS=$< LEAK_CHECK= $(CROSS_TESTS)

CI_TESTS += test-aarch64 test-musl
CI_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user musl-tools
