/* Giving the settings of durable executors to their providers. These need the registry's lock. */
#ifndef ASYNCGEN_API_STORES_H
#define ASYNCGEN_API_STORES_H

#include "executor/executor.h"

/*
 * After the settings have been read, or an executor has been retuned. At a start, each executor
 * finds its provider afresh. stderr names an executor that is left unable to use its store.
 */
void async__stores_apply(bool is_start);
/* Returns 0 if the durable executor can use its store, or else a code with async_last_error set. */
int async__store_prepare(async_executor *executor);

/* In the child of a fork, which only submits. A start, or async__stores_serve, gives it workers. */
void async__stores_start_child(void);
void async__stores_serve(void);

#endif
