/* The text behind async_last_error. */
#ifndef ASYNCGEN_FUTURE_LAST_ERROR_H
#define ASYNCGEN_FUTURE_LAST_ERROR_H

#include <asyncgen/base.h>

/* Sets this thread's text, and returns `code`. */
int async__explain(int code, const char *format, ...) ASYNC_PRINTF(2, 3);

#endif
