#ifndef GREETER_H
#define GREETER_H

#include <asyncgen/async.h>

/* Prints the thread that runs it. */
ASYNC_ON("greeter") void greet(const char *how);

void greet_from_own_module(void);

#endif
