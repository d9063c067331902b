/* A repeated call is a wrapper whose attempts are delayed calls. */
#ifndef ASYNCGEN_TIME_REPEAT_H
#define ASYNCGEN_TIME_REPEAT_H

#include "settings/cron.h"
#include "task/task.h"

/* Consumes the job's owned arguments, and never returns NULL. */
async_future *async__repeat(const struct job *job, async_schedule schedule);
/* How many have not yet ended. */
size_t async__repeated_calls(void);

/* For a function with no parameters. It joins no scope and is not decorated. NULL if there is no
 * memory. */
async_future *async__repeat_by_settings(struct async_function *function, async_executor *executor,
                                        const struct cron *cron);
/* Gives such a call another schedule, or with NULL none. A run in progress is left alone. */
void async__repeat_set_cron(async_future *repeated, const struct cron *cron);
/* Has every cron schedule read the date again. */
void async__recheck_dates(void);

#endif
