/*
 * The calls whose bodies have returned a future that no executor answers for, such as a promise.
 * They are in no queue and on no thread, so they are listed here for a drain to wait for.
 *
 * A call is listed while it is ADOPTING, and is put in while it is still pinned. When it leaves on
 * a thread of the program's, its stages have yet to be submitted, so that thread's loop of links is
 * counted in its place. No other lock is taken under a list's.
 */
#ifndef ASYNCGEN_ADOPTERS_H
#define ASYNCGEN_ADOPTERS_H

#include "os/table.h"
#include "task/parts.h"

/* Lists the node if its input calls for that. It may be listed already. */
void async__adopters_add(struct node *node);
/* For a node whose kind is async__adopter, once. It need not be listed. */
void async__adopters_remove(struct node *node);

/* Whether the future, to which the caller has a reference, is a listed call. */
bool async__is_listed_adopter(async_future *future);
/* Whether any call is listed. If none is, async__counted_firings has any that left just before. */
bool async__adopters_remain(void);
/*
 * Adds to `chosen`, each with a reference, the calls that `choose` picks. It may miss one that is
 * changing. `choose` runs under a lock, and `noticed` is when the call was first shown to it since
 * `since`.
 */
void async__adopters_select(int64_t since,
                            bool (*choose)(async_future *call, int64_t noticed, void *context),
                            void *context, struct array *chosen);

#endif
