/*
 * A provider for `store = memory://...`, whose calls last as long as the process. It keeps delays
 * and retries, but no keys, priorities, `unique` or `cron`, and only integers can travel. A batch
 * can be written to any connection of the kind "memory".
 */
#ifndef TESTS_MEMORY_H
#define TESTS_MEMORY_H

#include <asyncgen/provider.h>

extern const struct async_provider memory_provider;
/* Unless it is NULL, each cancel calls this first, and fails with its result if that is not 0. */
extern int (*_Atomic memory_before_cancel)(void);

#endif
