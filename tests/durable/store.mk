# The stores. The files in store/ test any kind of store, and are linked with one implementation of
# store/seam.h. Those in store/sqlite/ are SQLite's seam and its own tests.
# ONLY=word selects tests or files, and TEST_STORE gives the store's address.
include tests/support/support.mk

STORE_TESTS := $(call objects,$(wildcard tests/durable/store/*.c))
SQLITE_TESTS := $(call objects,$(wildcard tests/durable/store/sqlite/*.c))
$(STORE_TESTS) $(SQLITE_TESTS): private PART_FLAGS += -Iruntime/durable -Itests/support

$(BUILD)/tests/durable/store/suite: $(STORE_TESTS) $(SQLITE_TESTS) $(call objects,$(STORE_SOURCES)) \
		$(HARNESS) $(CHECKS) $(SUPPORT) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(DURABLE_LIBS) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

TEST_PACKAGES += libsqlite3-dev sqlite3
TESTS += test-durable-store
SANITIZED_TESTS += test-durable-store
.PHONY: test-durable-store
test-durable-store: $(BUILD)/tests/durable/store/suite
	$(RUN) $< $(ONLY)
