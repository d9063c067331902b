/*
 * The future. A call's task is its own future: this header, then its frame, in one block.
 *
 * `state` holds flags and the reference count. A future goes through:
 *
 *   WAITING            a stage or a delayed call that is not yet due, or a held call
 *   (no flag)          queued, or a pending promise
 *   CLAIMED            one thread has the sole right to run or drop it; with STARTED, to run it
 *   CLAIMED ADOPTING   its body returned a future, whose outcome it awaits
 *   CLAIMED SETTLED    final
 *
 * A call that is to be retried goes from ADOPTING back to WAITING; no other claim is ever undone.
 *
 * A cancel can claim a future that is in either of the first two states. PINNED is a brief lock.
 * While it is set, nobody can claim the future or clear ADOPTING, so the thread that set it can
 * follow the future's inputs safely.
 *
 * A holder is a reference that the program has, or has given to a node. The runtime's own
 * references are not holders. The HOLDERS bits count every holder but the first. So if they are
 * zero, the future has at most one holder, and cancelling that holder may cancel the future too. A
 * count that reaches its maximum stays there.
 *
 * `links` is the list of what waits for the future, with a lock in its lowest bit. Settling closes
 * the list and stores the outcome in its place.
 *
 * A call that succeeds while nothing is linked to it skips that step: one atomic add settles it and
 * drops its executor's reference. If a link arrives just before the add, the settler must still
 * close the list, and needs the future to be alive for that. So the first link sets HAS_LINKS and
 * LINK_REFERENCE and adds a reference, which the settler drops. A future that is made with
 * HAS_LINKS never skips the step, and so needs no such reference.
 */
#ifndef ASYNCGEN_FUTURE_STATE_H
#define ASYNCGEN_FUTURE_STATE_H

#include "future/self.h"
#include "os/sleep.h"

#include <asyncgen/stub.h>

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
#define NEEDED (UINT64_C(1) << 10)    /* a blocked thread needs its due links fired: see firing.h */
#define HELD (UINT64_C(1) << 11)      /* a rejection callback has it, so it is in no queue */
#define CHARGED (UINT64_C(1) << 12)   /* its size counts against its executor's queue-memory */
#define HAS_HOOKS (UINT64_C(1) << 13) /* its body has stop hooks: see executor/stop.h */
#define RELINQUISHED (UINT64_C(1) << 14)  /* it no longer counts as a holder of its inputs */
#define BEING_READ (UINT64_C(1) << 15)    /* a stage may be reading its value: see value.h */
#define LOST_RACE (UINT64_C(1) << 16)     /* it lost a race, so its failure cancels no scope */
#define BORROWS_INPUT (UINT64_C(1) << 17) /* a stage whose input's value is only borrowed */
#define REPEATS (UINT64_C(1) << 18)       /* it is one run of a repeated call */
#define HOLDER (UINT64_C(1) << 19)
#define HOLDERS (UINT64_C(0x1FFF) << 19)
#define REFERENCE (UINT64_C(1) << 32)

/* These are fixed before any other thread sees the future. */
enum trait {
    IS_NODE = 1 << 0,
    IS_PROMISE = 1 << 1,
    IS_DETACHED = 1 << 2,      /* nobody holds it as a future, so it is never claimed or settled */
    IS_LOCAL = 1 << 3,         /* it is in its executor's side queue, not in the FIFO */
    HOLDS_EXECUTOR = 1 << 4,   /* it has a reference to its executor */
    SHARES_ARGUMENTS = 1 << 5, /* it has ASYNC_SHARED arguments to release */
    IS_ATTEMPT = 1 << 6,       /* it is one run of a wrapper, which owns the arguments */
    HAS_POLICY = 1 << 7,       /* see task/governor.h */
    HAS_PARENT = 1 << 8,       /* a body made it: see task/family.h */
    IS_INSTRUMENTED = 1 << 9,  /* see task/instrumentation.h */
    HAS_SCOPE = 1 << 10,       /* see task/scope.h */
    IS_FORK = 1 << 11,         /* it stops when the call that forked it does */
    HAS_CALLBACK = 1 << 12,    /* its body is a plain callback */
    ALWAYS_RUNS = 1 << 13,     /* a cancel or a refusal does not keep its body from running */
    /* The top two bits count the leading parameters whose values come from inputs. */
    FED_PARAMETER = 1 << 14
};

struct async_future {
    alignas(TAGGED_ALIGN) _Atomic uint64_t state;
    _Atomic uintptr_t links;
    struct async_function *function; /* names it and describes its value, whatever its kind */
    async_executor *executor;        /* NULL for inline; begins with a struct counted */
    uint16_t frame_offset;           /* the value is first in the frame */
    uint16_t traits;
    uint16_t type;      /* the ASYNC__CODE of its value, or 0 if it can only fail */
    uint8_t generation; /* of the process that made it */
    uint8_t source;     /* of its block */
};

typedef void body_function(void *frame);

/*
 * Returns NULL if the function has no body. async_replace may change `run` at any time. A relaxed
 * load is enough, because the function that it puts there loads the test's double with acquire
 * order.
 */
static inline body_function *body_of(const struct async_function *function)
{
    return __atomic_load_n(&function->run, __ATOMIC_RELAXED);
}

/* The part of an executor that a future needs in order to keep it alive. */
struct counted {
    _Atomic size_t references;
    void (*free)(struct counted *counted);
    bool made_in_code; /* only such an executor is ever freed */
};

/* One waiter in one future's list. */
struct link {
    alignas(TAGGED_ALIGN) struct link *next;
    union {
        struct link *previous; /* while listed */
        int code;              /* once due: 0, or the input's failure */
    };
    async_future *input;
    struct node *owner; /* NULL in a struct sleeper */
};

/*
 * Tells a waiter's search what a future is waiting for, when the future is in no queue and has no
 * inputs to follow. At most one of the two members is set.
 */
struct blocker {
    struct waiter *waiter; /* the wait that its thread is blocked in */
    async_future *future;  /* a task that is forwarding it, or a node that waits for its loans */
};

/*
 * A link that has no node: SLEEPER_WOKEN is raised when the future settles. Usually it stands for a
 * blocked thread. One that has a blocker is listed only so that other threads can find that.
 */
struct sleeper {
    struct link link;
    struct event event;
    struct blocker blocker;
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
        NEEDS_ANY, /* any one input might settle it; it begins with a struct race */
        NEEDS_ONE_OR_TIME,
        NEEDS_TURN /* its inputs have settled, but a policy may hold it back */
    } needs;
    bool stays_listed; /* its links wait for their inputs even after it has been claimed */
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
    _Atomic uint32_t gate; /* how many inputs, and its builder, have yet to arrive */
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
    OUTCOME_IS_FUTURE = 4, /* once it is closed */
    LINKS_CHAINED = 4, /* while it is open: its one link is never detached; see submit/chain.c */
    LINKS_TAGS = TAGGED_ALIGN - 1
};

#endif
