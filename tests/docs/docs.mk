# The manual's programs, built and run as its pages say. page.sh gives the convention.
DOC_PAGES ?= $(wildcard README.md docs/*.md)
TESTS += test-docs

test-docs: all
	@BUILD='$(BUILD)' sh tests/docs/docs.sh $(DOC_PAGES)
