# The ledger test and the loan test. The rounds.c of each lists the variables that choose and replay rounds.
include tests/support/support.mk

PROPERTY := $(BUILD)/tests/property/rounds
PROPERTY_SOURCES := $(wildcard tests/property/*.c)
SOAK_CALLS ?= 100000000

$(call stubs,tests/property/calls.h,tests/property/property.ini,$(PROPERTY_SOURCES))

$(PROPERTY): $(call objects,$(PROPERTY_SOURCES)) $(call stub_objects,tests/property/calls.h) \
		$(SUPPORT) $(HARNESS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

LOANS := $(BUILD)/tests/property/loans
LOANS_SOURCES := $(wildcard tests/property/loans/*.c)

$(call stubs,tests/property/loans/borrowers.h,tests/property/loans/loans.ini,$(LOANS_SOURCES))

$(LOANS): $(call objects,$(LOANS_SOURCES)) $(call stub_objects,tests/property/loans/borrowers.h) \
		$(HARNESS) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(INIH_LIBS) $(CUNIT_LIBS) -o $@

.PHONY: test-property test-ledger test-loans soak
test-property: test-ledger test-loans

test-ledger: $(PROPERTY)
	$(RUN) $<

test-loans: $(LOANS)
	$(RUN) $<

soak: $(PROPERTY)
	PROPERTY_CALLS=$(SOAK_CALLS) $(RUN) $<

TESTS += test-property
SANITIZED_TESTS += test-property
