#ifndef COUNTER_H
#define COUNTER_H

#include <asyncgen/async.h>

/* Holds its thread until `opening` settles. The call takes over that reference. */
ASYNC_ON("counter") void serve(ASYNC_FUTURE(void) opening);

#endif
