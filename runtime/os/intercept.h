/* Hearing of an exit before the C library does. Each back end implements this. */
#ifndef ASYNCGEN_OS_INTERCEPT_H
#define ASYNCGEN_OS_INTERCEPT_H

#include <stdbool.h>

typedef void exit_listener(int status, bool main_has_returned);

/*
 * For a constructor. Where the library can stand in front of exit and of main, it will call
 * `listener` just before the C library's exit. Only the Linux back end can.
 */
void async__intercept_exit(exit_listener *listener);

#endif
