/*
 * The listener is kept apart from wrappers.c. A program that links the static library without the
 * --wrap flags must not pull that file in, since it could not then be linked.
 */
#ifndef ASYNCGEN_OS_LINUX_INTERCEPT_H
#define ASYNCGEN_OS_LINUX_INTERCEPT_H

#include "os/intercept.h"

/* Calls the listener, if there is one yet. */
void async__before_exit(int status, bool main_has_returned);

#endif
