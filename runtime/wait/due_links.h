/* Links that this thread has yet to fire, when it is about to wait. */
#ifndef ASYNCGEN_WAIT_DUE_LINKS_H
#define ASYNCGEN_WAIT_DUE_LINKS_H

#include "future/future.h"

/*
 * Fires, out of turn, those that `goal` depends on. The others keep their turn: run on top of the
 * wait, they could need something that the waiter holds.
 */
void async__fire_needed_links(async_future *goal);

static inline bool any_unfired(void)
{
    const struct firing *firing = async__self.firing;
    while (firing && !firing->first)
        firing = firing->outer;
    return firing != NULL;
}

#endif
