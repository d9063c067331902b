# The program of crashes.mk as a fleet on PostgreSQL. ONLY=word selects scenarios, and
# NETWORK=proxies keeps the hosts on loopback even where network namespaces are allowed.
FLEET := tests/durable/fleet
FLEET_PROXY := $(BUILD)/$(FLEET)/proxy

$(FLEET_PROXY): $(call objects,$(FLEET)/proxy.c)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

CI_PACKAGES += $(call with_postgresql,iproute2 mount nftables openssl pgbouncer)
CI_TESTS += $(call with_postgresql,test-durable-fleet)
.PHONY: test-durable-fleet test-durable-fleet-faults test-durable-fleet-setups
test-durable-fleet: test-durable-fleet-faults test-durable-fleet-setups

test-durable-fleet-faults: $(CRASHES_TOOLS) $(FLEET_PROXY)
	@PROXY='$(abspath $(FLEET_PROXY))' $(CRASHES_RUN) $(FLEET)/faults.sh

test-durable-fleet-setups: private CRASHES_SERVER := sh tests/durable/postgresql/server.sh with-server
test-durable-fleet-setups: $(CRASHES_TOOLS) $(ASYNCGEN)
	@ASYNCGEN='$(abspath $(ASYNCGEN))' $(CRASHES_RUN) $(FLEET)/setups.sh
