/* Putting the settings' policies in force. These need the registry's lock. */
#ifndef ASYNCGEN_API_POLICIES_H
#define ASYNCGEN_API_POLICIES_H

#include <asyncgen/stub.h>

/* Before a marked function is bound to that executor. False if there is no memory. */
bool async__policies_prepare(struct async_function *function, const async_executor *executor);
/* After the settings have been read: retunes the functions in use, and starts the cron schedules.
 * In the child of a fork, the parent's schedules start again only if `is_start`. */
void async__policies_apply(bool is_start);

#endif
