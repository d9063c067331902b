/* A bounded timeline of calls, written in the Chrome trace format. */
#ifndef ASYNCGEN_RECORD_TRACE_H
#define ASYNCGEN_RECORD_TRACE_H

#include "record/origin.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct trace_call {
    const char *function; /* static */
    int64_t submitted, start, end;
    int submitter, thread; /* from async__trace_thread */
    int code;
    unsigned attempt; /* 0 unless it may be retried */
    origin_id origin;
    bool was_held;
};

/*
 * Starts keeping the first `limit` calls for `path`; or, with the same path as before, goes on.
 * NULL stops. Returns whether it is tracing.
 */
bool async__trace_begin(const char *path, size_t limit);
/* The calling thread's id. The first time, it asks `name` what to call it. */
int async__trace_thread(const char *(*name)(void));
void async__trace_add(const struct trace_call *call);
/* Replaces the file whole, if there is anything new. A failure is reported on stderr. */
void async__trace_write(void);
/* In the child of a fork, which must not write over its parent's file. */
void async__trace_forget(void);

#endif
