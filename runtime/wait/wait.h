/* Waiting for a future: help, then spin, then block. */
#ifndef ASYNCGEN_WAIT_WAIT_H
#define ASYNCGEN_WAIT_WAIT_H

#include "future/future.h"

/* 0 once it has settled; ASYNC_ETIMEOUT; or, only with `may_fail`, ASYNC_EDEADLOCK. */
int async__wait(async_future *future, int64_t limit, bool may_fail);

#endif
