/* Finding and describing the calls that policies hold back. */
#ifndef ASYNCGEN_POLICY_HELD_H
#define ASYNCGEN_POLICY_HELD_H

#include "executor/executor.h"

#include <stdio.h>

/* As the governor's `list_held`. */
void async__list_held(const async_executor *executor, struct array *calls);
/* The lines of the dump that list the executor's held calls. */
void async__report_held(const async_executor *executor, FILE *out);

#endif
