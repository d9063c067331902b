/* For the few tests that can hold only on the Linux back end. make says which one is in use. */
#ifndef TESTS_BACK_END_H
#define TESTS_BACK_END_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline bool back_end_is_posix(void)
{
    const char *name = getenv("TEST_BACK_END");
    return name && strcmp(name, "posix") == 0;
}

/* Ends the test on the POSIX back end, and says what that lacks. */
#define NEEDS_LINUX(what)                                         \
    do {                                                          \
        if (back_end_is_posix()) {                                \
            printf("SKIPPED: %s: it needs %s\n", __func__, what); \
            return;                                               \
        }                                                         \
    } while (0)

#endif
