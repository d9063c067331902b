/*
 * The future. A call's task is its own future: this header, then its frame, in one block.
 *
 * `state` holds flags and the reference count. A future goes through:
 *
 *   WAITING            a stage whose inputs, or a delayed call whose timer, are not yet due
 *   (no flag)          queued, or a pending promise
 *   CLAIMED            one thread has won the sole right to run or drop it; STARTED if to run
 *   CLAIMED ADOPTING   its body returned a future, whose outcome it awaits
 *   CLAIMED SETTLED    final
 *
 * Cancelling claims from either of the first two. PINNED is a brief lock that holds off a claim or
 * the end of ADOPTING, so that another thread can follow the future's inputs safely.
 *
 * `links` is the list of what waits for the future, with a lock in its lowest bit. Settling closes
 * the list and leaves the outcome in its place. A call that succeeds with nothing linked skips
 * that: one atomic add settles it and drops its executor's reference. The first link therefore
 * sets HAS_LINKS and LINK_REFERENCE together with a reference, which keeps the future alive for a
 * settler that learns of the link only from its add. Futures born with HAS_LINKS need none.
 */
#ifndef ASYNCGEN_FUTURE_FUTURE_H
#define ASYNCGEN_FUTURE_FUTURE_H

#include "future/failure.h"
#include "future/self.h"
#include "os/blocks.h"
#include "os/sleep.h"

#include <asyncgen/stub.h>

#include <string.h>

#define SETTLED (UINT64_C(1) << 0)
#define CLAIMED (UINT64_C(1) << 1)
#define STARTED (UINT64_C(1) << 2)
#define WAITING (UINT64_C(1) << 3)
#define ADOPTING (UINT64_C(1) << 4)
#define PINNED (UINT64_C(1) << 5)
#define CANCEL_REQUESTED (UINT64_C(1) << 6)
#define TAKEN (UINT64_C(1) << 7) /* the value has a new owner */
#define HAS_LINKS (UINT64_C(1) << 8)
#define LINK_REFERENCE (UINT64_C(1) << 9)
#define WANTED (UINT64_C(1) << 10) /* a starved pool's worker is known to be waiting for it */
#define HELD (UINT64_C(1) << 11)   /* a rejection callback has it, so it is in no queue */
#define REFERENCE (UINT64_C(1) << 16)

/* Fixed before any other thread sees the future. */
enum trait {
    IS_NODE = 1 << 0,
    IS_PROMISE = 1 << 1,
    IS_DETACHED = 1 << 2,      /* nobody holds it as a future, so its state is not kept up */
    IS_LOCAL = 1 << 3,         /* queued in a fork-join deque, not in the executor's queue */
    HOLDS_EXECUTOR = 1 << 4,   /* has a reference to it */
    SHARES_ARGUMENTS = 1 << 5, /* has ASYNC_SHARED arguments to release */
    LENT_ARGUMENTS = 1 << 6    /* a run of a repeated call, which owns the arguments */
        ,
    IS_TRAMPOLINE = 1 << 7 /* detached, and carries another task, which accounts for any failure */
};

struct async_future {
    _Atomic uint64_t state;
    _Atomic uintptr_t links;
    struct async_function *function; /* names it and describes its value, whatever its kind */
    async_executor *executor;        /* NULL for inline; begins with a struct counted */
    uint16_t frame_offset;           /* the value is first in the frame */
    uint16_t generation;             /* of the process that made it */
    uint8_t source;                  /* of its block */
    uint8_t traits;
    uint8_t instrumentation_offset; /* or 0 */
    uint8_t fed;                    /* how many leading parameters come from inputs */
};

/* The part of an executor that a future needs in order to let go of it. */
struct counted {
    _Atomic size_t references;
    void (*free)(struct counted *counted);
};

/* One waiter in one future's list. */
struct link {
    struct link *next;
    union {
        struct link *previous; /* while listed */
        int code;              /* once due: 0, or the input's failure */
    };
    async_future *input;
    struct node *owner; /* NULL in a struct sleeper */
};

/* A blocked thread. SLEEPER_WOKEN is raised when the future settles. */
struct sleeper {
    struct link link;
    struct event event;
};
enum {
    SLEEPER_WOKEN = 1
};

struct node_kind {
    /* An input has settled. Consumes the link's reference to the node. */
    void (*fire)(struct link *link);
    /* The node was claimed without running: give up what it holds besides inputs. May be NULL. */
    void (*withdraw)(struct node *node);
    /* The last reference has gone. May be NULL. */
    void (*destroy)(struct node *node);
    enum {
        NEEDS_ALL,
        NEEDS_ANY,
        NEEDS_ONE_OR_TIME
    } needs;
};

/*
 * A future with inputs. It has a reference to each until whoever claims it lets them go, and each
 * link has a reference to the node until it has fired or been detached.
 */
struct node {
    async_future future;
    const struct node_kind *kind;
    struct link *links;
    uint32_t count;
    _Atomic uint32_t gate; /* arrivals still to come; its builder is one of them */
};

struct promise {
    async_future future;
    _Atomic size_t countdown;
    async_future *behind; /* what will settle it, with a reference; NULL if the program will */
    size_t consumers;     /* nodes in its list; guarded by the list's lock */
    bool released;        /* the program has released it at least once; likewise */
    bool counts_down;
};

/* An outcome is OWN_VALUE, a failure, or the future that has the value; each with a reference. */
typedef struct {
    uintptr_t word;
} outcome;
#define OWN_VALUE ((outcome){0})
enum {
    LINKS_LOCKED = 1,
    LINKS_CLOSED = 2,
    OUTCOME_IS_FUTURE = 4,
    LINKS_TAGS = 7
};

/* Goes up by one in the child of each fork. */
extern uint16_t async__generation;

/* `head` bytes from the start are the future's own struct; `tail` bytes follow the frame. */
struct shape {
    size_t head, size, align, tail;
};

/* NULL if there is no memory. Only the header is initialised. */
static ALWAYS_INLINE async_future *future_new(struct async_function *function, struct shape shape,
                                              uint64_t state, unsigned traits)
{
    size_t align = shape.align > alignof(async_future) ? shape.align : alignof(async_future);
    size_t offset = align_up(shape.head, align);
    if (UNLIKELY(align > ASYNC_MAX_ALIGN))
        return NULL;
    struct block block =
        block_take(offset + align_up(shape.size, sizeof(void *)) + shape.tail, align);
    async_future *future = block.memory;
    if (LIKELY(future))
        *future = (async_future){.state = state,
                                 .function = function,
                                 .frame_offset = (uint16_t)offset,
                                 .generation = async__generation,
                                 .source = block.source,
                                 .traits = (uint8_t)traits};
    return future;
}

static inline void *future_frame(async_future *future)
{
    return (char *)future + future->frame_offset;
}

static inline void future_free(async_future *future)
{

    block_give((struct block){future, future->source});
}

/* A future that has failed. Never NULL. Consumes the failure. */
async_future *async__future_failed(struct failure *failure);
async_future *async__future_out_of_memory(const char *function);
void async__future_destroy(async_future *future);
/* Fails a pending future that was inherited through fork, and forgets what waited for it. */
void async__future_disown(async_future *future);
void async__promise_release(async_future *future, bool by_program);

static inline bool future_inherited(const async_future *future)
{
    return future->generation != async__generation;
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
    STORE_RELAXED(
        &future->state,
        LOAD_RELAXED(&future->state)); /* takes the line from its worker while no fence waits */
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

static inline void counted_release(struct counted *counted)
{
    if (atomic_fetch_sub(&counted->references, 1) == 1)
        counted->free(counted);
}

/*
 * Unless a flag in `refuse` is set, sets `set` and clears `clear`, waiting out a pin. Returns the
 * state that it found.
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

/* Of a settled future: NULL if it succeeded. */
static inline struct failure *future_failure(async_future *future)
{
    return outcome_failure(future_outcome(future));
}

/* Of a future that succeeded: the one whose frame has the value. */
static inline async_future *future_holder(async_future *future)
{
    uintptr_t word = future_outcome(future).word;
    return word ? pointer_of(word) : future;
}

/* A new reference to a settled future's outcome, for another future to settle with. */
outcome async__outcome_of(async_future *future);

/* Settles a claimed future, wakes its sleepers and fires its links. Consumes one reference. */
void async__settle(async_future *future, outcome result);

/* async__settle with OWN_VALUE in two steps, for a future that was born with HAS_LINKS. */
struct link *async__close_links(async_future *future);
void async__settle_closed(async_future *future, struct link *links);

/* Lists `link` with link->input. False if that has settled. */
bool async__link_attach(struct link *link);
/* False if it is too late, and the link has fired or is about to. */
bool async__link_detach(struct link *link);
/* Lists a node's link, or fires it if its input has settled. */
void async__link_follow(struct link *link);

/* The same, with the first link of a node done in one step. A settled node's list is never open. */
static inline void link_follow(struct link *link)
{
    uintptr_t empty = 0;
    link->next = link->previous = link;
    if (!(link->input->traits & IS_NODE) || future_inherited(link->input) ||
        !atomic_compare_exchange_strong(&link->input->links, &empty, (uintptr_t)link))
        async__link_follow(link);
}

/*
 * Links fire from a loop, not by recursion, so a chain needs no stack. What a body settles starts a
 * loop of its own, unless this many are nested already.
 */
enum {
    MAX_NESTED_FIRING = 16
};
struct firing {
    struct link *first, *last;
    struct firing *outer;
    unsigned depth;
};

#endif
