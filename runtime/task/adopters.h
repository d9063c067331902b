/*
 * An adopter is a call whose body has returned a future. If that future is a promise or a node, it
 * may be in no queue and on no thread, so a drain would not see it. Such adopters are listed here
 * for the drain to wait for.
 *
 * A call is added while it is still pinned, and stays listed while it is ADOPTING. When it is
 * removed, its stages have yet to be submitted. If that happens on one of the program's threads,
 * the drain waits for that thread's loop of links instead. No other lock is taken under a list's
 * lock.
 */
#ifndef ASYNCGEN_ADOPTERS_H
#define ASYNCGEN_ADOPTERS_H

#include "os/table.h"
#include "task/parts.h"

/* Lists the node if its input is a promise or a node. It may be listed already. */
void async__adopters_add(struct node *node);
/* For a node whose kind is async__adopter, once. It need not be listed. */
void async__adopters_remove(struct node *node);

/* Whether the future, to which the caller has a reference, is a listed call. */
bool async__is_listed_adopter(async_future *future);
/*
 * Whether any call is listed. A call that has just been removed shows in async__counted_firings
 * instead.
 */
bool async__adopters_remain(void);
/*
 * Adds the calls that `choose` picks to `chosen`, each with a reference. It may miss a call whose
 * state is changing. `choose` runs under a lock. Its argument `noticed` is the first time, not
 * before `since`, at which this function saw the call.
 */
void async__adopters_select(int64_t since,
                            bool (*choose)(async_future *call, int64_t noticed, void *context),
                            void *context, struct array *chosen);

#endif
