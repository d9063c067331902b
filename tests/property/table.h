/* The ways to give up a future, and the table across which threads pass futures to each other. */
#ifndef TESTS_TABLE_H
#define TESTS_TABLE_H

#include "hand.h"

/* Returns false if the wait gave up first. The caller keeps its reference. */
bool await(struct ticket *ticket, async_duration limit);
/* The caller keeps its reference. */
void cancel(struct ticket *ticket);
void take(struct ticket *ticket);
/* Takes, releases or watches the future, perhaps after a cancel or a short wait. */
void dispose(struct hand hand, struct ticket *ticket);

/* Puts a ticket, or NULL, in a random place on the table, and returns what was there. */
struct ticket *swap_with_table(struct hand hand, struct ticket *ticket);
/* A body disposes of the ticket. Any other thread swaps it, and disposes of what it gets. */
void put_down(struct hand hand, struct ticket *ticket);
/* After the drain: everything left on the table must have settled. */
void clear_table(void);

#endif
