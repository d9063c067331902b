/*
 * Firing the links of futures that have settled. Links fire from a loop, not by recursion, so a
 * long chain of stages needs no stack.
 *
 * While `deferring` is set in struct self, a link that becomes due is added to the thread's
 * innermost loop. The flag is cleared while a body runs, so if the body settles a future, that
 * future's links fire at once in a new loop. It stays set if MAX_NESTED_FIRING loops are nested
 * already.
 *
 * An inline stage that blocks holds up the links behind it in its thread's loops. If it is waiting
 * for one of them, the wait marks that link's node NEEDED and has it fired out of turn.
 */
#ifndef ASYNCGEN_FUTURE_FIRING_H
#define ASYNCGEN_FUTURE_FIRING_H

#include "future/state.h"

enum {
    MAX_NESTED_FIRING = 16
};

struct firing {
    struct link *first, *last; /* the links that are due, joined by `next` */
    struct firing *outer;
    unsigned depth;
    bool was_deferring;
    bool counted; /* see async__firing_count */
};

/* Wakes the sleepers in a ring of links, and fires the others or adds them to the current loop. */
void async__fire_links(struct link *first, int code);

/* Between these two calls, links that become due gather in `firing`. Leave it empty. */
void async__firing_begin(struct firing *firing);
void async__firing_end(struct firing *firing);
void async__firing_add(struct firing *firing, struct link *link);
/* Fires a list of due links, and all that they make due. */
void async__firing_run(struct firing *firing);

/* Makes a drain wait until this thread's innermost loop, if it has one, has ended. */
void async__firing_count(void);
size_t async__counted_firings(void);

/* Fires this thread's due links whose nodes are NEEDED, and returns whether there were any. */
bool async__fire_needed_links(void);

static inline struct link *firing_take(struct firing *firing)
{
    struct link *link = firing->first;
    if (link)
        firing->first = link->next;
    return link;
}

static inline bool has_due_links(void)
{
    const struct firing *firing = async__self.firing;
    while (firing && !firing->first)
        firing = firing->outer;
    return firing != NULL;
}

#endif
