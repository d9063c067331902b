#include "task/arguments.h"

#include "future/value.h"

#include <stdlib.h>

static const void *pointer_in(const void *frame, const struct async_slot *slot)
{
    const void *pointer;
    memcpy(&pointer, (const char *)frame + slot->offset, sizeof pointer);
    return pointer;
}

static void point_at(void *frame, const struct async_slot *slot, const void *pointer)
{
    memcpy((char *)frame + slot->offset, &pointer, sizeof pointer);
}

static bool is_copied(const struct async_slot *slot)
{
    return slot->carry == ASYNC_CARRY_STRING || slot->carry == ASYNC_CARRY_ARRAY;
}

static size_t align_of_copy(const struct async_slot *slot)
{
    /* What a void pointer points to may be anything. */
    bool untyped = slot->carry == ASYNC_CARRY_ARRAY && slot->element_align < alignof(max_align_t);
    return untyped                            ? alignof(max_align_t)
           : slot->carry == ASYNC_CARRY_ARRAY ? slot->element_align
                                              : 1;
}

/* No object is larger than PTRDIFF_MAX, and the sum of a call's copies must fit in 63 bits. */
#define LARGEST_COPY (sizeof(size_t) < 8 ? PTRDIFF_MAX : PTRDIFF_MAX / (ASYNC_MAX_PARAMETERS + 1))

/* False if an array's count is negative or its size overflows. */
static bool size_of_copy(const struct async_slot *slot, const void *frame, size_t *size)
{
    const void *pointer = pointer_in(frame, slot);
    size_t count;
    if (slot->carry == ASYNC_CARRY_STRING) {
        *size = pointer ? strlen(pointer) + 1 : 0;
        return true;
    }
    if (!slot->count(frame, &count) || __builtin_mul_overflow(count, slot->element_size, size) ||
        *size > LARGEST_COPY)
        return false;
    if (!pointer)
        *size = 0;
    return true;
}

atomic_bool async__results_may_borrow;

unsigned async__arguments_survey(const struct async_function *function)
{
    if (function->result.carry == ASYNC_CARRY_BORROW)
        atomic_store(&async__results_may_borrow, true);
    unsigned carries = CARRIES_KNOWN;
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (is_copied(&function->parameters[i]))
            carries |= CARRIES_COPIES;
        if (function->parameters[i].carry == ASYNC_CARRY_SHARED)
            carries |= CARRIES_SHARED;
        if (function->parameters[i].clone)
            carries |= CARRIES_CLONES;
    }
    return carries;
}

bool async__owns_argument(const struct async_function *function)
{
    for (size_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i].carry == ASYNC_CARRY_OWN)
            return true;
    return false;
}

struct failure *async__arguments_measure(const struct async_function *function, const void *frame,
                                         unsigned fed, struct copies *copies)
{
    uint64_t bytes = 0;
    for (size_t i = fed; i < function->parameter_count; i++) {
        const struct async_slot *slot = &function->parameters[i];
        if (!is_copied(slot))
            continue;
        if (!size_of_copy(slot, frame, &copies->sizes[i]))
            return async__failure(
                ASYNC_EINVAL, function->name,
                "the ASYNC_COPY count of argument %zu of %s is negative or too large", i + 1,
                function->name);
        bytes += copies->sizes[i] + align_of_copy(slot) - 1;
    }
    /* The allocator refuses this much, and what is added to it cannot overflow. */
    copies->bytes = sizeof(size_t) < 8 && bytes > PTRDIFF_MAX ? PTRDIFF_MAX : (size_t)bytes;
    return NULL;
}

void async__arguments_copy(const struct async_function *function, void *frame, unsigned fed,
                           const struct copies *copies, char *space)
{
    for (size_t i = fed; i < function->parameter_count; i++) {
        const struct async_slot *slot = &function->parameters[i];
        if (!is_copied(slot) || !pointer_in(frame, slot))
            continue;
        space += align_up((uintptr_t)space, align_of_copy(slot)) - (uintptr_t)space;
        memcpy(space, pointer_in(frame, slot), copies->sizes[i]);
        point_at(frame, slot, space);
        space += copies->sizes[i];
    }
}

static void call_hook(void (*hook)(void *argument), void *frame, const struct async_slot *slot)
{
    UNCANCELLABLE_ON_CALLER;
    hook((char *)frame + slot->offset);
}

static void destroy_clones(const struct async_function *function, void *frame, size_t first,
                           size_t end)
{
    for (size_t i = first; i < end; i++)
        if (function->parameters[i].clone)
            call_hook(function->parameters[i].release, frame, &function->parameters[i]);
}

struct failure *async__arguments_clone(const struct async_function *function, void *frame,
                                       unsigned fed)
{
    UNCANCELLABLE_ON_CALLER;
    for (size_t i = fed; i < function->parameter_count; i++) {
        const struct async_slot *slot = &function->parameters[i];
        if (!slot->clone || slot->clone((char *)frame + slot->offset))
            continue;
        destroy_clones(function, frame, fed, i);
        return async__failure(ASYNC_ENOMEM, function->name,
                              "the ASYNC_CLONE function of argument %zu of %s returned NULL", i + 1,
                              function->name);
    }
    return NULL;
}

void async__arguments_unclone(const struct async_function *function, void *frame, unsigned fed)
{
    destroy_clones(function, frame, fed, function->parameter_count);
}

void async__arguments_retain(const struct async_function *function, void *frame, unsigned fed)
{
    for (size_t i = fed; i < function->parameter_count; i++)
        if (function->parameters[i].retain)
            call_hook(function->parameters[i].retain, frame, &function->parameters[i]);
}

void async__arguments_release(const struct async_function *function, void *frame, unsigned fed,
                              enum async_carry carry)
{
    for (size_t i = fed; i < function->parameter_count; i++)
        if (function->parameters[i].carry == carry)
            call_hook(function->parameters[i].release, frame, &function->parameters[i]);
}

static int feed_one(struct node *stage, unsigned index)
{
    const struct async_slot *slot = &stage->future.function->parameters[index];
    return async__value_read(stage->links[index].input,
                             (char *)future_frame(&stage->future) + slot->offset, slot->size,
                             slot->carry == ASYNC_CARRY_OWN ? READ_OWN : READ_LEND);
}

static void unfeed_one(struct node *stage, unsigned index)
{
    const struct async_slot *slot = &stage->future.function->parameters[index];
    if (slot->carry == ASYNC_CARRY_OWN)
        call_hook(slot->release, future_frame(&stage->future), slot);
}

struct failure *async__arguments_feed(struct node *stage)
{
    const char *name = stage->future.function->name;
    for (unsigned i = 0; i < future_fed(&stage->future); i++) {
        int code = feed_one(stage, i);
        code = code == VALUE_BEING_READ ? ASYNC_ETAKEN : code;
        if (!code)
            continue;
        for (unsigned earlier = 0; earlier < i; earlier++)
            unfeed_one(stage, earlier);
        return async__failure(
            code, name, "argument %u of %s: %s", i + 1, name,
            code == ASYNC_ETAKEN
                ? async_strerror(code)
                : "the parameter is ASYNC_OWN, but the input only lends its value");
    }
    return NULL;
}

void async__arguments_forgo(struct node *stage)
{
    for (unsigned i = 0; i < future_fed(&stage->future); i++) {
        async_future *input = stage->links[i].input;
        if (future_settled(input) && !future_failure(input) &&
            future_holder(input)->function->result.carry == ASYNC_CARRY_VALUE &&
            feed_one(stage, i) == 0)
            unfeed_one(stage, i);
    }
}

struct failure *async__result_copy(const struct async_function *function, void *frame)
{
    const struct async_slot *slot = &function->result;
    if (slot->clone)
        return slot->clone(frame)
                   ? NULL
                   : async__failure(ASYNC_ENOMEM, function->name,
                                    "the ASYNC_CLONE function of the result of %s returned NULL",
                                    function->name);
    size_t size, align = align_of_copy(slot);
    if (!pointer_in(frame, slot))
        return NULL;
    if (!size_of_copy(slot, frame, &size))
        return async__failure(ASYNC_EINVAL, function->name,
                              "the ASYNC_COPY count of the result of %s is negative or too large",
                              function->name);
    void *copy = align > alignof(max_align_t) ? aligned_alloc(align, align_up(size + 1, align))
                                              : malloc(size ? size : 1);
    if (!copy)
        return async__failure(ASYNC_ENOMEM, function->name, NULL);
    memcpy(copy, pointer_in(frame, slot), size);
    point_at(frame, slot, copy);
    return NULL;
}
