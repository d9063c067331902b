# The man pages, and the scripts that make section 3 from the headers.
TEST_PACKAGES += groff-base man-db mawk
TESTS += test-man

.PHONY: test-man-pages test-man-comments
test-man: test-man-pages test-man-comments

test-man-pages: all
	@ASYNCGEN='$(abspath $(ASYNCGEN))' LIBRARY_DIR='$(abspath $(BUILD)/lib)' \
		PAGES='$(abspath $(MAN3_FOLDER))' sh tests/man/pages.sh

test-man-comments:
	@sh tests/man/comments.sh
