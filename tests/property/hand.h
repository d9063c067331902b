/*
 * The maker of a move: a thread of the program, or a body. A ticket in its hands stands for one
 * reference to the ticket's `future`.
 */
#ifndef TESTS_HAND_H
#define TESTS_HAND_H

#include "ledger.h"
#include "world.h"

enum {
    MAX_DEPTH = 3 /* A body this deep makes no moves. */
};

struct hand {
    struct dice *dice;
    unsigned depth; /* 0 outside a body */
    /*
     * A confined hand makes calls only on its `home` and on ASIDE, and they are confined in turn.
     * Its waits therefore end whatever the other threads do. That is not so when the bodies of two
     * pools wait for each other's queued calls.
     */
    bool confined;
    unsigned home; /* the index of an executor, if it is confined */
};

/* Call this on the thread that will make the moves. */
static inline struct hand confine(struct hand hand)
{
    hand.confined = true;
    hand.home = world_home();
    return hand;
}

static inline bool now_and_then(struct hand hand, enum feature feature, unsigned chances)
{
    return enabled(feature) && one_in(hand.dice, chances);
}

static inline struct ticket *issue(struct hand hand, enum sort sort)
{
    struct ticket *ticket = ticket_new(sort, hand.dice, hand.depth);
    ticket->confined = hand.confined;
    return ticket;
}

static inline struct ticket *holding(struct hand hand, ticket_future future)
{
    struct ticket *ticket = issue(hand, OTHER);
    ticket->future = future;
    return ticket;
}

static inline async_duration moment(struct hand hand)
{
    return async_micros(below(hand.dice, 200));
}

#endif
