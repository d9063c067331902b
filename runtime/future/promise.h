/* Futures that no body settles. */
#ifndef ASYNCGEN_FUTURE_PROMISE_H
#define ASYNCGEN_FUTURE_PROMISE_H

#include "future/future.h"

/* With one reference, or NULL if there is no memory. */
struct promise *async__promise_new(size_t size, size_t align);

#endif
