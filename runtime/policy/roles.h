/* Reading a call's key and priority from its arguments. */
#ifndef ASYNCGEN_POLICY_ROLES_H
#define ASYNCGEN_POLICY_ROLES_H

#include "future/value.h"
#include "policy/keys.h"

/* Keeps a key that comes from a stage's input from being freed while it is read. */
struct key_reading {
    struct reader reader;
    async_future *input; /* with a reference, or NULL */
    async_future *task;  /* with a reference if there is an input, since it may end meanwhile */
    int64_t number;
};

/* With the task pinned. The key is valid until async__key_reading_end, which may run user code. */
struct call_key async__key_reading_begin(struct key_reading *reading, async_future *task);
void async__key_reading_end(struct key_reading *reading);
/* With the task pinned. */
int64_t async__read_priority(async_future *task);

#endif
