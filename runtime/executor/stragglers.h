/*
 * A straggler is a call that was cancelled while its body was running, and whose body may never
 * return. A drain waits for one for only a few seconds.
 *
 * A drain cannot look into a running task, which may be freed at any moment. So the cancel makes a
 * record, with a link that shows when the task has settled, and the drain only compares the task's
 * address with what each thread says that it is running. With no memory for a record, the call is
 * waited for like any other. The records' lock comes last.
 */
#ifndef ASYNCGEN_STRAGGLERS_H
#define ASYNCGEN_STRAGGLERS_H

#include "executor/report.h"

/* The caller has a reference. */
void async__stragglers_add(async_future *task);
/* Frees the records of those that have ended. */
void async__stragglers_sweep(void);

/* Whether the task was cancelled before `cutoff`, or an earlier drain has given up on it. */
bool async__is_straggler(const async_future *task, int64_t cutoff);
/* How many such calls the executor has. */
size_t async__stragglers_of(const async_executor *executor, int64_t cutoff);
/* Gives up on every such call, and adds to the tally those that are new. */
void async__stragglers_give_up(int64_t cutoff, struct tally *tally);

#endif
