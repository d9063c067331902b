/* Calls that wait for the timer: once, or again and again. */
#ifndef ASYNCGEN_TIME_SCHEDULE_H
#define ASYNCGEN_TIME_SCHEDULE_H

#include "task/task.h"

/* These consume the job's owned arguments, and never return NULL. */
async_future *async__schedule_once(const struct job *job, int64_t delay);
async_future *async__schedule_repeatedly(const struct job *job, async_schedule schedule);

/* Sets an executor draining, and cancels its repeated calls. */
void async__wind_down(async_executor *executor);
/* Closes it, with the further bits `gate`, and fails what is delayed or queued. Returns how many.
 */
size_t async__halt(async_executor *executor, unsigned gate, int code);
/* Until it is set back to NEVER: repeated calls end, and calls due after `horizon` fail. */
void async__schedule_set_horizon(int64_t horizon);

#endif
