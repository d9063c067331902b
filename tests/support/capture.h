/* Captures what the process writes to stderr. For the test's own thread; captures do not nest. */
#ifndef TESTS_CAPTURE_H
#define TESTS_CAPTURE_H

void capture_stderr(void);
/* Ends the capture and returns its text, which the caller frees. */
char *captured_stderr(void);

#endif
