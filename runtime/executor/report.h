/* Describing an executor: its figures, and what it is running and holding. */
#ifndef ASYNCGEN_EXECUTOR_REPORT_H
#define ASYNCGEN_EXECUTOR_REPORT_H

#include "executor/executor.h"
#include "executor/tally.h"
#include "task/origins.h"

void async__report_queued(async_executor *executor, FILE *out);
/* Writes with no lock held. Returns 0 or ASYNC_ENOMEM. */
int async__report_dump(async_executor *executor, FILE *out);
/* For the `report` policy. */
void async__report_rejection(async_executor *executor, const char *function);

#endif
