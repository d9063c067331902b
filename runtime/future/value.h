/* Who owns a future's value: lending it and moving it. */
#ifndef ASYNCGEN_FUTURE_VALUE_H
#define ASYNCGEN_FUTURE_VALUE_H

#include "future/future.h"

enum reading {
    READ_LEND,
    READ_TAKE, /* an owned value moves, and a shared one gains a reference */
    READ_OWN   /* as TAKE, for an ASYNC_OWN parameter: a plain value also moves only once */
};

/* Copies the value of a future that succeeded. Returns 0, ASYNC_ETAKEN or, for OWN, ASYNC_EINVAL.
 */
int async__value_read(async_future *future, void *out, size_t size, enum reading reading);
/* The outcome of owning `pointer`. With no memory it is destroyed, and the outcome is a failure. */
outcome async__value_owning(void *pointer, void (*destroy)(void *pointer), const char *function);

/* Most values are a word or less, for which a call to memcpy would cost more than the copy. */
static inline void value_copy(void *to, const void *from, size_t size)
{
    if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else
        memcpy(to, from, size);
}

#endif
