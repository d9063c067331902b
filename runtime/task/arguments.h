/* Carrying a marked function's arguments and result across threads, as its slots describe. */
#ifndef ASYNCGEN_TASK_ARGUMENTS_H
#define ASYNCGEN_TASK_ARGUMENTS_H

#include "future/future.h"

/* Bits of a function's `bound.carries`. */
enum {
    CARRIES_KNOWN = 1,
    CARRIES_COPIES = 2,
    CARRIES_SHARED = 4,
    CARRIES_CLONES = 8,      /* these are among the shared arguments */
    CARRIES_POLICY = 16,     /* its calls are under a policy; a reload may set or clear this */
    CARRIES_OTHER_WORK = 32, /* it is a trampoline, whose cargo reports any failure itself */
    CARRIES_REMOTE = 64      /* it only describes the futures of stored calls: see remote.h */
};

static inline unsigned function_carries(const struct async_function *function)
{
    /* Pairs with the store that sets CARRIES_POLICY, and so publishes `bound.policy`. */
    return __atomic_load_n(&function->bound.carries, __ATOMIC_ACQUIRE);
}

/* HAS_POLICY if a call made now is under one, else 0. */
static inline unsigned policy_trait(const struct async_function *function)
{
    return function_carries(function) & CARRIES_POLICY ? HAS_POLICY : 0;
}

/*
 * The sizes of one call's copied arguments. The functions below skip the first `fed` parameters,
 * whose values come from a stage's inputs.
 */
struct copies {
    size_t bytes; /* in all, with padding */
    size_t sizes[ASYNC_MAX_PARAMETERS];
};

static ALWAYS_INLINE void frame_copy(void *to, const void *from, size_t size)
{
    if (size > 8 * sizeof(uint32_t) || size % sizeof(uint32_t) != 0) {
        memcpy(to, from, size);
        return;
    }
    /* The stub has just stored these piece by piece; a wider load would stall until they land. */
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        memcpy((char *)to + done, (const char *)from + done, sizeof(uint32_t));
        atomic_signal_fence(memory_order_seq_cst); /* keeps the compiler from widening them */
    }
}

unsigned async__arguments_survey(const struct async_function *function);
/* Whether it has an ASYNC_OWN parameter, and so cannot run twice with the same arguments. */
bool async__owns_argument(const struct async_function *function);
/* Returns NULL, or why the call cannot be made. */
struct failure *async__arguments_measure(const struct async_function *function, const void *frame,
                                         unsigned fed, struct copies *copies);
/* Copies to `space` and points the frame at the copies. */
void async__arguments_copy(const struct async_function *function, void *frame, unsigned fed,
                           const struct copies *copies, char *space);
/* Replaces ASYNC_CLONE arguments with their copies. Returns NULL, or a failure having kept none. */
struct failure *async__arguments_clone(const struct async_function *function, void *frame,
                                       unsigned fed);
/* Destroys those copies, for a call that could not be made after all. */
void async__arguments_unclone(const struct async_function *function, void *frame, unsigned fed);
void async__arguments_retain(const struct async_function *function, void *frame, unsigned fed);
/* Releases the arguments of one kind: ASYNC_CARRY_OWN or ASYNC_CARRY_SHARED. */
void async__arguments_release(const struct async_function *function, void *frame, unsigned fed,
                              enum async_carry carry);

/* Fills a stage's fed parameters from its inputs, which have all succeeded. NULL or why not. */
struct failure *async__arguments_feed(struct node *stage);
/*
 * For a stage that will not run. If an input has a plain value that an ASYNC_OWN parameter would
 * have taken over, this destroys the value.
 */
void async__arguments_forgo(struct node *stage);

static inline bool result_is_copied(const struct async_slot *result)
{
    return result->carry == ASYNC_CARRY_STRING || result->carry == ASYNC_CARRY_ARRAY ||
           result->clone;
}

/* Replaces such a result with a copy that the future owns. Returns NULL or why not. */
struct failure *async__result_copy(const struct async_function *function, void *frame);

/* Set once any function with an ASYNC_BORROW result has been surveyed. */
extern atomic_bool async__results_may_borrow;

#endif
