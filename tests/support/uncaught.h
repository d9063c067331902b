/* Records the failures that reach the uncaught-error handler. Thread-safe. */
#ifndef TESTS_UNCAUGHT_H
#define TESTS_UNCAUGHT_H

#include <stddef.h>

struct uncaught {
    int code;
    char message[256];
    char function[64];
};

/* Installs the recording handler, and forgets what it had recorded. */
void uncaught_catch(void);
size_t uncaught_count(void);
/* Waits for the failure with that index, from 0. Only the first 256 are kept. */
struct uncaught uncaught_await(size_t index);

#endif
