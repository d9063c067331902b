#include "future/last_error.h"

#include "os/machine.h"

#include <asyncgen/runtime.h>

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct buffer {
    char text[4096];
};

/*
 * The buffer is on the heap, because a library that dlopen loads gets little thread-local storage.
 */
static pthread_key_t buffers;
static bool has_key;
static THREAD_LOCAL int last_code;

__attribute__((constructor(101))) static void set_up(void)
{
    has_key = pthread_key_create(&buffers, free) == 0;
}

int async__explain(int code, const char *format, ...)
{
    struct buffer *buffer = has_key ? pthread_getspecific(buffers) : NULL;
    if (has_key && !buffer && (buffer = malloc(sizeof *buffer)) &&
        pthread_setspecific(buffers, buffer) != 0) {
        free(buffer);
        buffer = NULL;
    }
    if (buffer) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(buffer->text, sizeof buffer->text, format, arguments);
        va_end(arguments);
    }
    last_code = code;
    return code;
}

const char *async_last_error(void)
{
    const struct buffer *buffer = has_key ? pthread_getspecific(buffers) : NULL;
    return buffer ? buffer->text : last_code ? async_strerror(last_code) : "";
}
