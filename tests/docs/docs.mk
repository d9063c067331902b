# The manual's programs, built and run as its pages say. page.sh gives the convention.
DOC_PAGES ?= $(filter-out $(if $(call with_postgresql,yes),,docs/fleet.md),$(wildcard README.md docs/*.md))
TEST_PACKAGES += jq $(call with_postgresql,postgresql)
TESTS += test-docs

test-docs: all
	@BUILD='$(BUILD)' POSTGRESQL=$(POSTGRESQL) sh tests/docs/docs.sh $(DOC_PAGES)
