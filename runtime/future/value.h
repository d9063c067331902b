/* Who owns a future's value: lending it and moving it. */
#ifndef ASYNCGEN_FUTURE_VALUE_H
#define ASYNCGEN_FUTURE_VALUE_H

#include "future/future.h"

enum reading {
    READ_LEND,
    READ_TAKE, /* an owned value moves, and a shared one gains a reference */
    READ_OWN   /* as TAKE, for an ASYNC_OWN parameter: a plain value also moves only once */
};

enum {
    VALUE_BEING_READ = 1
};

/*
 * Copies the value of a future that has succeeded. Returns 0, or ASYNC_ETAKEN if someone has taken
 * the value. READ_OWN gives ASYNC_EINVAL if the future only borrows its value. A read that would
 * move the value gives VALUE_BEING_READ while another stage is reading it.
 */
int async__value_read(async_future *future, void *out, size_t size, enum reading reading);
/* A stage's note that it is reading an owned value, which nobody may take and free meanwhile. */
struct reader {
    async_future *holder; /* NULL if there was no need for a note */
    async_future *stage;
    const struct self *thread;
    const struct call *outer; /* the call beneath the stage on that thread, or NULL */
    struct promise *done;     /* that takers wait for, or NULL */
    struct reader *next;
};

/* The stage must check that the value has not been taken only after this. */
void async__reader_begin(struct reader *reader, async_future *stage, async_future *input);
void async__reader_end(struct reader *reader);
/* After VALUE_BEING_READ: a future that settles when it is worth trying again. */
async_future *async__reader_done(async_future *future);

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
