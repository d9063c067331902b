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

/* A NULL where a future should be becomes a failed one. */
async_future *async__input_or_failure(async_future *input, const char *function);
void async__futures_release(const void *futures, size_t count);

/*
 * A WAITING node over `count` inputs, with references for its caller, its builder and each link.
 * `shape.tail` bytes follow the links. With no memory it releases the inputs and returns NULL.
 */
struct node *async__node_new(struct async_function *function, const struct node_kind *kind,
                             struct shape shape, const void *futures, size_t count);
/* Starts following the inputs. Until the builder has arrived, nothing may claim the node. */
void async__node_follow(struct node *node);
/* After a claim: stops following the inputs that are still pending, and releases them all. */
void async__node_let_go(struct node *node);
/* After a claim: lets the inputs go and settles. Consumes one reference. */
void async__node_finish(struct node *node, outcome result);
/* The first input that failed, or NULL. All must have settled. */
async_future *async__node_failed_input(const struct node *node);

/* True for the last arrival, who keeps the reference. Any other arrival's is released. */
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

/*
 * A node that the first of several things decides. Its gate counts the decision and the builder.
 * Every NEEDS_ANY node begins with one.
 */
struct race {
    struct node node;
    _Atomic(const void *) winner; /* a link, or whatever else the kind races; NULL at first */
    _Atomic uint32_t outstanding; /* inputs that are pending, or whose effect is still to come */
    _Atomic uint32_t resume_at;   /* the input at which a waiter last found a queued call */
};

/* Enters `winner` with a reference. True if the caller has claimed the race and must finish it. */
bool async__race_decide(struct race *race, const void *winner);

#endif
