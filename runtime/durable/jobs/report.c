#include "jobs/report.h"

#include "jobs/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static ASYNC_PRINTF(1, 0) void report(const char *format, va_list arguments)
{
    char message[8192];
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    fputs("asyncgen-jobs: error: ", stderr);
    write_for_terminal(stderr, text_of(message), SIZE_MAX);
    putc('\n', stderr);
}

bool report_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    return false;
}

bool report_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    fputs("See asyncgen-jobs --help.\n", stderr);
    return false;
}

const char *quotable(const char *text)
{
    const char *colon = strchr(text, ':'), *keyword = strcasestr(text, "password");
    if ((colon && strpbrk(colon, "@=")) || (keyword && strchr(keyword, '=')))
        return "(text that may hold a password)";
    return text;
}

void *allocated(void *memory)
{
    if (!memory) {
        report_error("out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}
