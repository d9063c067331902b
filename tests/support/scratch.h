/* Temporary files, and starting the runtime from one. For the test's own thread. Errors abort. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <stdio.h>

struct scratch {
    char path[256];
};

/* A new file that holds `text`. The caller removes it. */
struct scratch scratch_file(const char *text);
/* The whole of a stream that can seek, or of a file. The caller frees it. */
char *read_stream(FILE *stream);
char *read_file(const char *path);

/*
 * Shuts the runtime down and starts it with `settings` as the text of the ASYNC_SETTINGS layer.
 * Returns what async_init does. The next start is without that layer.
 */
int restart_with(const char *settings);

#endif
