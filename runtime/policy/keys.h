/*
 * The lines of calls that have equal keys. A key exists only while it has a call, and its first
 * call has the permit. The table is split into shards, each with a spin lock.
 */
#ifndef ASYNCGEN_POLICY_KEYS_H
#define ASYNCGEN_POLICY_KEYS_H

#include "policy/part.h"

struct call_key {
    enum async_role role; /* ASYNC_ROLE_NONE for a string that is NULL */
    const void *bytes;
    size_t size;
};

/* With the task pinned. The bytes are copied. */
enum passage async__key_enter(struct governed *governed, struct call_key key, bool may_wait);
void async__key_leave(struct governed *governed, struct departure *departure);

/* As the governor's `blocker`. */
async_future *async__key_holder(struct governed *governed, size_t index, bool *only);
/* The oldest call that is waiting for the key, with a reference; or NULL. */
async_future *async__key_oldest_waiting(const async_executor *executor, struct call_key key);

/* Shows `visit` each waiting call, under a lock. */
void async__keys_visit(held_visitor *visit, void *context);

#endif
