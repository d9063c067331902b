#include "future/value.h"

#include <stdlib.h>

/* The value of a future that owns a pointer by a destructor chosen at run time. */
struct owned {
    void *pointer;
    void (*destroy)(void *pointer);
};

static void destroy_owned(void *slot)
{
    const struct owned *owned = slot;
    if (owned->pointer)
        owned->destroy(owned->pointer);
}

static struct async_function owned_function = {
    .name = "async_own_result", .result = {.carry = ASYNC_CARRY_OWN, .release = destroy_owned}};

outcome async__value_owning(void *pointer, void (*destroy)(void *pointer), const char *function)
{
    struct owned owned = {pointer, destroy};
    struct shape shape = {sizeof(async_future), sizeof owned, alignof(struct owned), 0};
    async_future *holder = future_new(&owned_function, shape, SETTLED | CLAIMED | REFERENCE, 0);
    if (!holder) {
        destroy_owned(&owned);
        return outcome_failed(async__failure(ASYNC_ENOMEM, function, NULL));
    }
    memcpy(future_frame(holder), &owned, sizeof owned);
    return (outcome){(uintptr_t)holder | OUTCOME_IS_FUTURE};
}

int async__value_read(async_future *future, void *out, size_t size, enum reading reading)
{
    async_future *holder = future_holder(future);
    const struct async_slot *result = &holder->function->result;
    if (result->carry == ASYNC_CARRY_SHARED) {
        if (reading != READ_LEND)
            result->retain(future_frame(holder));
    } else if (result->carry == ASYNC_CARRY_BORROW) {
        if (reading == READ_OWN)
            return ASYNC_EINVAL;
    } else if (result->carry != ASYNC_CARRY_VALUE || reading == READ_OWN) {
        uint64_t state = reading == READ_LEND ? atomic_load(&holder->state)
                                              : atomic_fetch_or(&holder->state, TAKEN);
        if (state & TAKEN)
            return ASYNC_ETAKEN;
    }
    value_copy(out, future_frame(holder), size);
    return 0;
}
