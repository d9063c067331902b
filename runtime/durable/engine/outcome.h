/* What the store is to be told about an attempt, given how its run has ended. */
#ifndef ASYNCGEN_DURABLE_ENGINE_OUTCOME_H
#define ASYNCGEN_DURABLE_ENGINE_OUTCOME_H

#include "engine/engine.h"

enum {
    LONGEST_MESSAGE = 4096 /* bytes of a failure's message that are stored */
};

struct outcome {
    async_executor *executor;
    struct async_function *function;
    unsigned failures;               /* of earlier attempts */
    const struct async_error *error; /* or NULL */
    const void *result;
    size_t result_count;
    bool has_started;
    bool is_cancelled;    /* by someone who has the call's future or id */
    bool was_interrupted; /* by a shutdown, or because its claim may be lost */
    bool may_have_heard;  /* that it was asked to stop */
};

/*
 * Any thread may call these two. This one tells whether the run failed to start for lack of threads
 * or memory.
 */
bool async__outcome_is_shortage(const struct outcome *outcome);
/* The caller frees the ending's text. */
struct ending async__outcome_ending(const struct outcome *outcome);

#endif
