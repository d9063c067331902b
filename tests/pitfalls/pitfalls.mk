# One test for each row of docs/pitfalls.md.
include tests/support/support.mk
PITFALL_SOURCES := tests/pitfalls/orders.c tests/pitfalls/running.c
$(call stubs,tests/pitfalls/orders.h,,$(PITFALL_SOURCES))

$(BUILD)/tests/pitfalls: $(call objects,$(PITFALL_SOURCES)) \
		$(call stub_objects,tests/pitfalls/orders.h) $(HARNESS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

TESTS += test-pitfalls
.PHONY: test-pitfalls-running test-pitfalls-building
test-pitfalls: test-pitfalls-running test-pitfalls-building

test-pitfalls-running: $(BUILD)/tests/pitfalls
	$(RUN) $<

test-pitfalls-building: $(ASYNCGEN) $(STATIC_LIB)
	@ASYNCGEN="$(abspath $(ASYNCGEN))" LIBRARY_DIR="$(abspath $(BUILD)/lib)" INIH_LIBS="$(INIH_LIBS)" \
		sh tests/pitfalls/building.sh
