/* The executor of type `sync`, which runs each call on its caller. */
#ifndef ASYNCGEN_SYNC_SYNC_H
#define ASYNCGEN_SYNC_SYNC_H

#include "executor/executor.h"

async_executor *async__sync_new(const char *name, const struct async_config *config);

#endif
