/* A repeated call is a wrapper whose attempts are delayed calls. */
#ifndef ASYNCGEN_TIME_REPEAT_H
#define ASYNCGEN_TIME_REPEAT_H

#include "task/task.h"

/* Consumes the job's owned arguments, and never returns NULL. */
async_future *async__repeat(const struct job *job, async_schedule schedule);
/* How many have not yet ended. */
size_t async__repeated_calls(void);

#endif
