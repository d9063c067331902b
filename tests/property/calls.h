/* The marked functions of the ledger test. Each body does what its ticket's dice say. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "ledger.h"

#define TICKET ASYNC_OWN(ticket_drop) struct ticket *
#define RESULT ASYNC_OWN(ticket_destroy) struct ticket *

ASYNC_BEGIN("left")
void fire_left(TICKET ticket);
RESULT call_left(TICKET ticket);
RESULT stage_left(RESULT input, TICKET ticket);
/* `text` is a copy of LABEL. */
RESULT carry_left(const char *text,
                  ASYNC_SHARED(ticket_retain, ticket_release) struct ticket *shared, TICKET ticket);
ASYNC_END

ASYNC_BEGIN("right")
void fire_right(TICKET ticket);
RESULT call_right(TICKET ticket);
RESULT both_right(RESULT first, RESULT second, TICKET ticket);
ticket_future adopt_right(TICKET ticket);
ASYNC_END

ASYNC_BEGIN("steal")
RESULT call_steal(TICKET ticket);
RESULT stage_steal(RESULT input, TICKET ticket);
/* Forks and joins a binary tree of that height. */
void split(TICKET ticket, unsigned height);
ASYNC_END

/* One turn of a loop, which has `turns` more to go. It returns the future of the next. */
ASYNC_ON("left") ticket_future turn_left(TICKET ticket, unsigned turns);
ASYNC_ON("right") ticket_future turn_right(TICKET ticket, unsigned turns);
ASYNC_ON("steal") ticket_future turn_steal(TICKET ticket, unsigned turns);

/* Members of a family. One that never runs reports to its family from the destructor. */
void member_drop(struct ticket *ticket);
ASYNC_ON("left") void member_left(ASYNC_OWN(member_drop) struct ticket *ticket);
ASYNC_ON("right") void member_right(ASYNC_OWN(member_drop) struct ticket *ticket);
ASYNC_ON("steal") void member_steal(ASYNC_OWN(member_drop) struct ticket *ticket);
ASYNC_ON("aside") void member_aside(ASYNC_OWN(member_drop) struct ticket *ticket);

/* The functions that have policies. One that may be retried cannot own its ticket. */
#define SHARED_TICKET ASYNC_SHARED(ticket_retain, ticket_release) struct ticket *
ASYNC_ON("left") RESULT keyed_left(ASYNC_KEY unsigned key, SHARED_TICKET ticket);
ASYNC_ON("left") ticket_future deferred_left(ASYNC_KEY long long key, SHARED_TICKET ticket);
ASYNC_ON("left") RESULT ranked_left(ASYNC_PRIORITY int priority, SHARED_TICKET ticket);
ASYNC_ON("right")
RESULT keyed_right(ASYNC_KEY const char *key, ASYNC_PRIORITY int priority, SHARED_TICKET ticket);
ASYNC_ON("right") RESULT unmarked_right(SHARED_TICKET ticket);
ASYNC_ON("steal")
RESULT keyed_steal(ASYNC_KEY unsigned key, ASYNC_PRIORITY int priority, SHARED_TICKET ticket);
ASYNC_ON("left") void tick_left(ASYNC_KEY unsigned key);
/* The work of deferred_left, which returns this call's future. */
ASYNC_ON("aside") RESULT finish_aside(SHARED_TICKET ticket);
/* The input of a keyed stage. */
ASYNC_ON("aside") ASYNC_STRING const char *echo_aside(const char *text);

#define LABEL "a string that is long enough to move its call to a larger block of the task pool"

/* The same body as a callback. */
void call_back(struct ticket **result, void *ticket);

#endif
