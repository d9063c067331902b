# The PostgreSQL store, on a private server: the tests in store/, which suit any store, and its own.
# Those in postgresql/network/ need TLS, PgBouncer or a standby. ONLY=word selects tests or files.
include tests/support/support.mk

ifeq ($(strip $(POSTGRESQL)),yes)
POSTGRESQL_TESTS := $(call objects,$(wildcard tests/durable/postgresql/*.c))
POSTGRESQL_NETWORK_TESTS := $(call objects,$(wildcard tests/durable/postgresql/network/*.c))
POSTGRESQL_SUITES := $(BUILD)/tests/durable/postgresql
$(POSTGRESQL_TESTS) $(POSTGRESQL_NETWORK_TESTS): private PART_FLAGS += $(DURABLE_FLAGS) -Itests/support

$(POSTGRESQL_SUITES)/suite: $(POSTGRESQL_TESTS) $(call objects,$(wildcard tests/durable/store/*.c))
$(POSTGRESQL_SUITES)/network: $(POSTGRESQL_NETWORK_TESTS) $(call objects,\
	$(wildcard tests/durable/store/fixture*.c) tests/durable/postgresql/seam.c)
$(POSTGRESQL_SUITES)/suite $(POSTGRESQL_SUITES)/network: $(call objects,$(STORE_SOURCES)) \
		$(HARNESS) $(CHECKS) $(SUPPORT) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(STATIC_LIB) $(DURABLE_LIBS) $(INIH_LIBS) $(CUNIT_LIBS) -o $@

TEST_PACKAGES += postgresql
TESTS += test-durable-postgresql
SANITIZED_TESTS += test-durable-postgresql
.PHONY: test-durable-postgresql
test-durable-postgresql: $(POSTGRESQL_SUITES)/suite
	tests/durable/postgresql/server.sh with-server $(RUN) $< $(ONLY)

CI_PACKAGES += openssl pgbouncer
CI_TESTS += test-durable-postgresql-network
.PHONY: test-durable-postgresql-network
test-durable-postgresql-network: $(POSTGRESQL_SUITES)/network
	tests/durable/postgresql/network/run.sh $(RUN) $< $(ONLY)
endif
