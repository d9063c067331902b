/*
 * Loops in which each body returns the future of the next turn. The runtime may cut finished turns
 * out of such a chain, so some turns retain the future that they return and leave it for the
 * program's threads, which may wait for it or cancel it. They leave the loop's result for whoever
 * holds the first turn's future.
 */
#ifndef TESTS_TAIL_CALLS_H
#define TESTS_TAIL_CALLS_H

#include "hand.h"

/* Starts a loop, and returns a ticket that holds the future of its first turn. */
struct ticket *start_tail_calls(struct hand hand);
/* The body of a turn of the function that is marked for the executor `where`. */
ticket_future take_turn(struct ticket *ticket, unsigned where, unsigned turns);
/* For a thread of the program: disposes of one of the retained futures, if it finds one. */
void dispose_of_middle(struct hand hand);
/* After the drain: every retained future that is left must have settled. */
void clear_middles(void);

#endif
