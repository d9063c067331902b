/* CUnit assertions that say what they found. For the test's own thread. Link $(CHECKS). */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <asyncgen/future.h>
#include <stdarg.h>

/* Names the case in hand in the messages of failed checks, until the next label or test. */
void label(const char *format, ...) ASYNC_PRINTF(1, 2);
void label_clear(void);

#define CHECK(condition) check(condition, __FILE__, __LINE__, "%s", #condition)
#define CHECK_EQ(actual, expected) \
    check_equal((long long)(actual), (long long)(expected), __FILE__, __LINE__, #actual)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_text(text, part, false, __FILE__, __LINE__)
/* These take the future. */
#define CHECK_GIVES(future, expected) check_gives(future, expected, __FILE__, __LINE__)
#define CHECK_ENDS(future, code) \
    check_equal(async_take(future, NULL), code, __FILE__, __LINE__, #future)

void check(bool passed, const char *file, unsigned line, const char *format, ...)
    ASYNC_PRINTF(4, 5);
void check_equal(long long actual, long long expected, const char *file, unsigned line,
                 const char *what);
void check_text(const char *actual, const char *expected, bool whole, const char *file,
                unsigned line);
void check_gives(ASYNC_FUTURE(int) future, int expected, const char *file, unsigned line);
/* restart_with, for settings that must be accepted. */
void check_restart(const char *format, va_list arguments) ASYNC_PRINTF(1, 0);

/* Takes the future, and returns its value or its failure's code. */
int outcome(ASYNC_FUTURE(int) future);

#endif
