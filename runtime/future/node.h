/* What every future with inputs does: follow them, count them in, and let them go. */
#ifndef ASYNCGEN_FUTURE_NODE_H
#define ASYNCGEN_FUTURE_NODE_H

#include "future/future.h"

/* Element `index` of a program's array of typed futures. */
static inline async_future *futures_at(const void *futures, size_t index)
{
    async_future *future;
    memcpy(&future, (const char *)futures + index * sizeof(void *), sizeof(void *));
    return future;
}

async_future *async__input_misfit(async_future *input, const char *function);

/*
 * Consumes an input that was declared to carry the type with this code, and returns one that does.
 * In place of NULL, or of a future of another type, that is one which fails with ASYNC_EINVAL.
 */
static inline async_future *checked_input(async_future *input, unsigned code, const char *function)
{
    return LIKELY(input && future_fits(input, code)) ? input : async__input_misfit(input, function);
}

/*
 * Makes a WAITING node over `count` inputs, which are declared to have the type `input_code`. The
 * node has one reference to return to the program, one for the code that builds it, and one for
 * each link. `shape.tail` bytes follow the links. If there is no memory it returns NULL, and the
 * inputs are still the caller's.
 */
struct node *async__node_new(struct async_function *function, const struct node_kind *kind,
                             struct shape shape, const void *futures, size_t count,
                             unsigned input_code);
/* Starts following the inputs. Until the builder has arrived, nothing may claim the node. */
void async__node_follow(struct node *node);
/* After a claim: stops following the inputs that are still pending, and releases them all. */
void async__node_let_go(struct node *node);
/* After a claim: lets the inputs go and settles. Consumes one reference. */
void async__node_finish(struct node *node, outcome result);
/* The first input that failed, or NULL. All must have settled. */
async_future *async__node_failed_input(const struct node *node);

/*
 * Counts one arrival at the node's gate. The last arrival gets true, and keeps its reference. Any
 * other gets false, and its reference is released.
 */
static inline bool node_arrive(struct node *node)
{
    if (atomic_fetch_sub(&node->gate, 1) == 1)
        return true;
    future_drop_reference(&node->future);
    return false;
}

/* As future_claim, but releases the caller's reference if the claim fails. */
static inline bool node_claim(struct node *node, uint64_t also)
{
    if (future_claim(&node->future, also))
        return true;
    future_drop_reference(&node->future);
    return false;
}

/* Arrives, and claims the node with STARTED if it is the last. If it returns false, the caller's
 * reference has been released. */
static inline bool node_arrive_and_claim(struct node *node)
{
    return node_arrive(node) && node_claim(node, STARTED);
}

/*
 * A node whose outcome is decided by whichever of several things happens first. Its gate counts two
 * arrivals: the winner and the builder. Every NEEDS_ANY node begins with this struct.
 */
struct race {
    struct node node;
    _Atomic(const void *) winner; /* a link, or whatever else the kind races; NULL at first */
    _Atomic uint32_t outstanding; /* inputs that are pending, or whose effect is still to come */
    _Atomic uint32_t resume_at;   /* the input at which a waiter last found a queued call */
};

/* What is `behind` the futures of async_as_completed. It hands each outcome to the next of them. */
struct sorter {
    struct race race;           /* it has no winner: every input arrives at the gate */
    _Atomic size_t open_places; /* that nobody has begun to settle; the last ends the sorter */
    _Atomic size_t next_place;

    struct promise **places; /* each with a reference until its turn has come */
};

/*
 * Makes `winner` the winner, unless the race has one. If it returns true, the caller has claimed
 * the race and must finish it. Otherwise it has released the caller's reference.
 */
bool async__race_decide(struct race *race, const void *winner);

#endif
