/* Random compositions of calls that borrow. */
#ifndef TESTS_TREES_H
#define TESTS_TREES_H

#include "book.h"

enum shape {
    STAGE,
    RETURNED,
    OBSERVER,
    OWN_LOAN,
    TIMEOUT,
    RACE,
    JOIN,
    AS_COMPLETED,
    SCOPE,
    CANCELLED,
    RETAINED,
    WAITER,
    DIAMOND,
    SHAPES
};

/* The shapes that this round may use, as a mask. */
extern unsigned allowed_shapes;

static inline async_duration moment(struct dice *dice)
{
    return async_micros(below(dice, 400));
}

/* Returns the root of a tree whose calls borrow from the place's loan. It does not wait. */
int_future grow(struct place place, struct dice *dice);
/* The tree has a new loan, which an observer reclaims. */
int_future grow_with_own_loan(struct place place, struct dice *dice);
/* Makes a new loan, lends it, waits for the last handle, and reclaims it at once. */
void lend(struct place place, struct dice *dice);

#endif
