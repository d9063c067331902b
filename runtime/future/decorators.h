/*
 * The program's decorators, what they have captured, and the flags that say which instruments are
 * on. A call shares its captures with its attempts, and leaves them to its failure, so that the
 * uncaught-error handler can run inside them.
 */
#ifndef ASYNCGEN_DECORATORS_H
#define ASYNCGEN_DECORATORS_H

#include "os/machine.h"

#include <asyncgen/runtime.h>

enum instrument {
    INSTRUMENT_DECORATOR = 1 << 0,
    INSTRUMENT_TIMING = 1 << 1,
    INSTRUMENT_TRACE = 1 << 2,
    INSTRUMENT_ORIGINS = 1 << 3
};

/*
 * The instruments that are on. They share one word, so that an ordinary call needs only one test.
 */
extern _Atomic unsigned async__instruments;

static inline unsigned instruments_enabled(void)
{
    return LOAD_RELAXED(&async__instruments);
}

void async__instrumentation_enable(enum instrument instrument, bool enabled);

struct captures;

/* Runs each decorator's capture. `*captures` is NULL if there are none. False if there is no
 * memory. */
bool async__captures_new(struct captures **captures);
/* These accept NULL. */
struct captures *async__captures_retain(struct captures *captures);
void async__captures_release(struct captures *captures);
/* Calls `action` between the decorators' `enter` and `leave`. */
void async__captures_run(const struct captures *captures, void (*action)(void *subject),
                         void *subject);

#endif
