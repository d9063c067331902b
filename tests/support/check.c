#include "check.h"

#include "scratch.h"

#include <CUnit/CUnit.h>
#include <asyncgen/runtime.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char case_label[256];

void label_clear(void)
{
    case_label[0] = '\0';
}

void label(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(case_label, sizeof case_label, format, arguments);
    va_end(arguments);
    if (getenv("TEST_VERBOSE"))
        printf("\n    %s ", case_label);
}

void check(bool passed, const char *file, unsigned line, const char *format, ...)
{
    char text[4096] = "";
    if (!passed) {
        int used = snprintf(text, sizeof text, "%s%s", case_label, *case_label ? ": " : "");
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text + used, sizeof text - (size_t)used, format, arguments);
        va_end(arguments);
    }
    CU_assertImplementation(passed, line, text, file, "", CU_FALSE);
}

void check_equal(long long actual, long long expected, const char *file, unsigned line,
                 const char *what)
{
    check(actual == expected, file, line, "got %lld, not %lld, from %.100s", actual, expected,
          what);
}

void check_text(const char *actual, const char *expected, bool whole, const char *file,
                unsigned line)
{
    bool passed = whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL;
    check(passed, file, line, "expected \"%s\" %s \"%s\"", expected, whole ? "but got" : "in",
          actual);
}

void check_gives(ASYNC_FUTURE(int) future, int expected, const char *file, unsigned line)
{
    int value = 0;
    int error = async_get(future, &value);
    check(!error && value == expected, file, line, "got %d, not %d; error %d %s", value, expected,
          error, async_error_message(future));
    async_release(future);
}

int outcome(ASYNC_FUTURE(int) future)
{
    int value = 0;
    int error = async_take(future, &value);
    return error ? error : value;
}

void check_restart(const char *format, va_list arguments)
{
    char settings[1024];
    (void)vsnprintf(settings, sizeof settings, format, arguments);
    int error = restart_with(settings);
    check(!error, __FILE__, __LINE__, "%s", async_last_error());
}
