#include "future/decorators.h"

#include "future/last_error.h"
#include "future/self.h"
#include "os/blocks.h"
#include "os/fork.h"

#include <pthread.h>

/* The first place is async_set_decorator's. */
enum {
    PLACES = 1 + ASYNC_MAX_DECORATORS
};

struct captures {
    _Atomic size_t references;
    uint8_t count;
    uint8_t source; /* of its block */
    struct capture {
        const struct async_decorator *decorator;
        void *captured;
    } of[];
};

_Atomic unsigned async__instruments;

/*
 * Only a change takes this lock, so that INSTRUMENT_DECORATOR agrees with the places. Calls read
 * the places without it.
 */
static pthread_mutex_t change_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(const struct async_decorator *) places[PLACES];

void async__instrumentation_enable(enum instrument instrument, bool enabled)
{
    if (enabled)
        atomic_fetch_or(&async__instruments, (unsigned)instrument);
    else
        atomic_fetch_and(&async__instruments, ~(unsigned)instrument);
}

static uint8_t list_decorators(const struct async_decorator *list[PLACES])
{
    uint8_t count = 0;
    for (size_t i = 0; i < PLACES; i++)
        if ((list[count] = atomic_load(&places[i])))
            count++;
    return count;
}

static void update_flag(void)
{
    const struct async_decorator *list[PLACES];
    async__instrumentation_enable(INSTRUMENT_DECORATOR, list_decorators(list) > 0);
}

/* The first of the added decorators' places that holds this, or PLACES. */
static size_t place_of(const struct async_decorator *decorator)
{
    size_t place = 1;
    while (place < PLACES && atomic_load(&places[place]) != decorator)
        place++;
    return place;
}

/* Needs the lock. Does nothing, and returns false, if `place` is PLACES. */
static bool fill_place(size_t place, const struct async_decorator *decorator)
{
    if (place == PLACES)
        return false;
    atomic_store(&places[place], decorator);
    update_flag();
    return true;
}

void async_set_decorator(const struct async_decorator *decorator)
{
    pthread_mutex_lock(&change_lock);
    fill_place(0, decorator);
    pthread_mutex_unlock(&change_lock);
}

int async_add_decorator(const struct async_decorator *decorator)
{
    if (!decorator || !decorator->capture || !decorator->enter || !decorator->leave)
        return async__explain(ASYNC_EINVAL, "a decorator needs capture, enter and leave functions");
    pthread_mutex_lock(&change_lock);
    bool added = place_of(decorator) < PLACES || fill_place(place_of(NULL), decorator);
    pthread_mutex_unlock(&change_lock);
    return added ? 0
                 : async__explain(ASYNC_EINVAL, "%d decorators have been added already",
                                  ASYNC_MAX_DECORATORS);
}

void async_remove_decorator(const struct async_decorator *decorator)
{
    pthread_mutex_lock(&change_lock);
    fill_place(place_of(decorator), NULL);
    pthread_mutex_unlock(&change_lock);
}

bool async__captures_new(struct captures **captures)
{
    const struct async_decorator *list[PLACES];
    uint8_t count = instruments_enabled() & INSTRUMENT_DECORATOR ? list_decorators(list) : 0;
    *captures = NULL;
    if (!count)
        return true;
    struct block block =
        block_take(sizeof **captures + count * sizeof(struct capture), alignof(struct captures));
    struct captures *made = block.memory;
    if (!made)
        return false;
    atomic_init(&made->references, 1);
    made->count = count;
    made->source = block.source;
    UNCANCELLABLE_ON_CALLER;
    for (size_t i = 0; i < count; i++)
        made->of[i] = (struct capture){list[i], list[i]->capture()};
    *captures = made;
    return true;
}

struct captures *async__captures_retain(struct captures *captures)
{
    if (captures)
        atomic_fetch_add(&captures->references, 1);
    return captures;
}

void async__captures_release(struct captures *captures)
{
    if (!captures || atomic_fetch_sub(&captures->references, 1) != 1)
        return;
    UNCANCELLABLE_ON_CALLER;
    for (size_t i = captures->count; i-- > 0;)
        if (captures->of[i].decorator->release)
            captures->of[i].decorator->release(captures->of[i].captured);
    block_give((struct block){captures, captures->source});
}

void async__captures_run(const struct captures *captures, void (*action)(void *subject),
                         void *subject)
{
    void *displaced[PLACES];
    size_t count = captures ? captures->count : 0;
    for (size_t i = 0; i < count; i++)
        displaced[i] = captures->of[i].decorator->enter(captures->of[i].captured);
    action(subject);
    for (size_t i = count; i-- > 0;)
        captures->of[i].decorator->leave(displaced[i]);
}

/* Another thread may have been half-way through a change. */
static void start_child(void)
{
    pthread_mutex_init(&change_lock, NULL);
    update_flag();
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(start_child);
}
