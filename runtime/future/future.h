/* Making, claiming, settling and releasing a future. state.h describes its states. */
#ifndef ASYNCGEN_FUTURE_FUTURE_H
#define ASYNCGEN_FUTURE_FUTURE_H

#include "future/failure.h"
#include "future/state.h"
#include "os/blocks.h"

#include <string.h>

/* Goes up by one in the child of each fork. */
extern uint8_t async__generation;

/*
 * The layout of a future's block. Its own struct takes the first `head` bytes. Then comes a frame
 * of this `size` and `align`, and then `tail` more bytes.
 */
struct shape {
    size_t head, size, align, tail;
    unsigned type; /* the code of its value */
};

/* What follows a frame is aligned for links. */
static inline size_t frame_room(size_t size)
{
    return align_up(size, TAGGED_ALIGN);
}

/* NULL if there is no memory. Only the header is initialised. */
static ALWAYS_INLINE async_future *future_new(struct async_function *function, struct shape shape,
                                              uint64_t state, unsigned traits)
{
    size_t align = shape.align > alignof(async_future) ? shape.align : alignof(async_future);
    size_t offset = align_up(shape.head, align);
    if (UNLIKELY(align > ASYNC_MAX_ALIGN))
        return NULL;
    struct block block = block_take(offset + frame_room(shape.size) + shape.tail, align);
    async_future *future = block.memory;
    if (LIKELY(future))
        *future = (async_future){.state = state,
                                 .function = function,
                                 .frame_offset = (uint16_t)offset,
                                 .generation = async__generation,
                                 .type = (uint16_t)shape.type,
                                 .source = block.source,
                                 .traits = (uint16_t)traits};
    return future;
}

static inline void *future_frame(async_future *future)
{
    return (char *)future + future->frame_offset;
}

static inline unsigned future_fed(const async_future *future)
{
    return future->traits / FED_PARAMETER;
}

/* The name of the innermost call on this thread, or `otherwise` outside any. */
static inline const char *current_function_name(const char *otherwise)
{
    return async__self.call ? async__self.call->future->function->name : otherwise;
}

static inline void future_free(async_future *future)
{
    block_give((struct block){future, future->source});
}

/* A future that has failed. Never NULL. Consumes the failure. */
async_future *async__future_failed(struct failure *failure);
async_future *async__future_out_of_memory(const char *function);
void async__future_destroy(async_future *future);
/* Destroys or releases the value in this future's own frame, if it is of a kind that needs it. */
void async__value_destroy(async_future *holder);
/* Fails a pending future that was inherited through fork, and forgets what waited for it. */
void async__future_disown(async_future *future);
/* With one reference, or NULL if there is no memory. */
struct promise *async__promise_new(async__type type);
void async__promise_release(async_future *future, bool by_program);

/* Whether this process is a child that was forked after `generation` was read. */
static inline bool forked_since(uint8_t generation)
{
    return generation != async__generation;
}

static inline bool future_inherited(const async_future *future)
{
    return forked_since(future->generation);
}

static inline bool future_settled(async_future *future)
{
    /* Pairs with the add in async__settle: the value and the body's effects are then visible. */
    if (atomic_load_explicit(&future->state, memory_order_acquire) & SETTLED)
        return true;
    if (LIKELY(!future_inherited(future)))
        return false;
    async__future_disown(future);
    return true;
}

static inline async_future *future_retain(async_future *future)
{
    /* The caller's own reference, or a pin, already keeps it alive. */
    atomic_fetch_add_explicit(&future->state, REFERENCE, memory_order_relaxed);
    return future;
}

/* Of a settled future. Takes no reference. */
static inline outcome future_outcome(async_future *future)
{
    /* Ordered by the state, which is settled after a failure or a forwarded value is stored. */
    uintptr_t word = LOAD_RELAXED(&future->links);
    return (outcome){word & LINKS_CLOSED ? word & ~(uintptr_t)LINKS_CLOSED : 0};
}

static ALWAYS_INLINE void future_destroy(async_future *future)
{
    if (UNLIKELY(future_outcome(future).word ||
                 future->function->result.carry > ASYNC_CARRY_BORROW ||
                 future->traits & (IS_PROMISE | HOLDS_EXECUTOR) ||
                 (future->traits & IS_NODE && ((struct node *)future)->kind->destroy)))
        async__future_destroy(future);
    else
        future_free(future);
}

/* For a future that cannot be a pending promise. */
static inline void future_drop_reference(async_future *future)
{
    /* A sole owner has nobody to race with. The load pairs with the other owners' releases. */
    if (atomic_load_explicit(&future->state, memory_order_acquire) < 2 * REFERENCE ||
        atomic_fetch_sub(&future->state, REFERENCE) < 2 * REFERENCE)
        future_destroy(future);
}

/* May run user code: destructors, the uncaught-error handler, stages of an abandoned promise. */
static inline void future_release(async_future *future)
{
    if (UNLIKELY(future->traits & IS_PROMISE))
        async__promise_release(future, false);
    else
        future_drop_reference(future);
}

/* Adds a reference that is a holder. */
async_future *async__future_share(async_future *future);
/*
 * A holder calls this when it no longer wants the outcome. If the future has other holders, the
 * caller keeps its reference but stops counting as a holder, and the result is true.
 */
bool async__future_relinquish(async_future *future);

static inline bool future_is_shared(async_future *future)
{
    return atomic_load(&future->state) & HOLDERS;
}

static inline void future_release_holder(async_future *future)
{
    if (UNLIKELY(LOAD_RELAXED(&future->state) & HOLDERS))
        async__future_relinquish(future);
    future_release(future);
}

/* Whether the future's value can be read as the type with this code. */
static inline bool future_fits(const async_future *future, unsigned code)
{
    return LIKELY(future->type == code) || code == ASYNC__VOID_CODE || !future->type;
}

static inline void counted_retain(struct counted *counted)
{
    atomic_fetch_add(&counted->references, 1);
}

static inline void counted_release(struct counted *counted)
{
    if (atomic_fetch_sub(&counted->references, 1) == 1)
        counted->free(counted);
}

/*
 * Sets the flags in `set` and clears those in `clear`, after waiting for any pin to end. It changes
 * nothing if a flag in `refuse` is set. Returns the state that it found.
 */
static inline uint64_t future_advance(async_future *future, uint64_t refuse, uint64_t set,
                                      uint64_t clear)
{
    struct spin spin = {0};
    uint64_t state = atomic_load(&future->state);
    while (!(state & refuse)) {
        if (UNLIKELY(state & PINNED)) {
            async__back_off(&spin);
            state = atomic_load(&future->state);
        } else if (atomic_compare_exchange_weak(&future->state, &state, (state | set) & ~clear)) {
            break;
        }
    }
    return state;
}

/* True if the caller now has the sole right, and the duty, to settle it. `also` is STARTED or 0. */
static inline bool future_claim(async_future *future, uint64_t also)
{
    return !(future_advance(future, CLAIMED, CLAIMED | also, 0) & CLAIMED);
}

/* Pins a future that is unclaimed or ADOPTING, and returns its state with PINNED; otherwise 0. */
uint64_t async__future_pin(async_future *future);

static inline void future_unpin(async_future *future)
{
    atomic_fetch_and(&future->state, ~PINNED);
}

/* What a word of `links`, or an outcome, points to. */
static inline void *pointer_of(uintptr_t word)
{
    return (void *)(word & ~(uintptr_t)LINKS_TAGS); /* NOLINT(performance-no-int-to-ptr) */
}

/* NULL for a success. */
static inline struct failure *outcome_failure(outcome result)
{
    return result.word & OUTCOME_IS_FUTURE ? NULL : pointer_of(result.word);
}

static inline outcome outcome_failed(struct failure *failure)
{
    return (outcome){(uintptr_t)failure};
}

/* The outcome of a future that is cancelled. It is never reported as uncaught. */
static inline outcome cancelled_outcome(const async_future *future)
{
    return outcome_failed(async__failure_quiet(ASYNC_ECANCELLED, future->function->name));
}

/* Of a settled future: NULL if it succeeded. */
static inline struct failure *future_failure(async_future *future)
{
    return outcome_failure(future_outcome(future));
}

/*
 * For a future that has succeeded, returns the future whose frame has the value. That may be the
 * future itself.
 */
static inline async_future *future_holder(async_future *future)
{
    uintptr_t word = future_outcome(future).word;
    return word ? pointer_of(word) : future;
}

/* A new reference to a settled future's outcome, for another future to settle with. */
outcome async__outcome_of(async_future *future);

/* Settles a claimed future, wakes its sleepers and fires its links. Consumes one reference. */
void async__settle(async_future *future, outcome result);

/* Lists `link` with link->input. False if that has settled. */
bool async__link_attach(struct link *link);
/* False if it is too late, and the link has fired or is about to. */
bool async__link_detach(struct link *link);
/*
 * Detaches and returns the only link in a pending node's list, and leaves the link's owner pinned.
 * Nobody else can then reach the node. It returns NULL instead unless the owner is ADOPTING,
 * `accept` returns true, and only the caller and that link have references to the node.
 */
struct link *async__link_take_sole(async_future *future,
                                   bool (*accept)(async_future *owner, async_future *future));
/* The first node that is waiting for the future, with a reference; or NULL. */
async_future *async__future_consumer(async_future *future);
/* Detaches a sleeper, or waits until the settler is done with it. False in the second case. */
bool async__sleeper_detach(struct sleeper *sleeper);
/*
 * Shows the future's blocker, if it has one, to `visit`. The list is locked meanwhile, which keeps
 * the blocker alive, so `visit` must be brief.
 */
void async__future_visit_blocker(async_future *future,
                                 void (*visit)(struct blocker blocker, void *context),
                                 void *context);
/* Whether its blocker is another future. */
bool async__future_has_helper(async_future *future);
/* Fires a node's link whose input has settled. */
void async__link_fire(struct link *link);
/* Lists a node's link, or fires it if its input has settled. */
void async__link_follow(struct link *link);

/*
 * The same, but if the input is a node with an empty list, one compare-and-swap adds the link. That
 * cannot succeed on a node that has settled, since a node's list is always closed then.
 */
static inline void link_follow(struct link *link)
{
    uintptr_t empty = 0;
    link->next = link->previous = link;
    if (!(link->input->traits & IS_NODE) || future_inherited(link->input) ||
        !atomic_compare_exchange_strong(&link->input->links, &empty, (uintptr_t)link))
        async__link_follow(link);
}

#endif
