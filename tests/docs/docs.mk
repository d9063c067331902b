# The manual's programs, built and run as its pages say. page.sh gives the convention.
POSTGRESQL_PAGES := docs/fleet.md docs/store-tables.md
DOC_PAGES ?= $(filter-out $(if $(call with_postgresql,yes),,$(POSTGRESQL_PAGES)),$(wildcard README.md docs/*.md))
TEST_PACKAGES += jq $(call with_postgresql,postgresql)
TESTS += test-docs

test-docs: all
	@BUILD='$(BUILD)' POSTGRESQL=$(POSTGRESQL) sh tests/docs/docs.sh $(DOC_PAGES)
