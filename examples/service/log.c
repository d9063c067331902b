#include "log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Thread_local void *request_id;

/* A decorator carries a pointer. A number that is kept in one needs no allocation. */
void set_request_id(uintptr_t number)
{
    request_id = (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}

void log_line(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("[request %" PRIuPTR "] %s\n", (uintptr_t)request_id, text);
    fflush(stdout);
}

void log_failure(const struct async_error *error, void *unused)
{
    (void)unused;
    log_line("%s failed: %s", error->function, error->message);
}

void require(bool condition, const char *problem)
{
    if (!condition) {
        log_line("%s", problem);
        exit(EXIT_FAILURE);
    }
}
