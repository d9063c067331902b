/* Ending one executor. */
#ifndef ASYNCGEN_API_SHUTDOWN_H
#define ASYNCGEN_API_SHUTDOWN_H

#include "executor/executor.h"

/*
 * Closes it, with the further bits `gate`, and fails what is delayed or queued. Returns how many.
 */
size_t async__halt(async_executor *executor, unsigned gate, int code);

#endif
