/* Settling, links and references. state.h describes the states. */
#include "future/future.h"

#include "future/firing.h"
#include "os/fork.h"

#include <stdlib.h>

uint8_t async__generation;

static pthread_mutex_t disown_lock = PTHREAD_MUTEX_INITIALIZER;
static struct async_function failed_function = {.name = "async_failed"};

/* Returns the word as it was. If that has LINKS_CLOSED, no lock was taken. */
static uintptr_t lock_links(async_future *future)
{
    struct spin spin = {0};
    for (;;) {
        uintptr_t word = atomic_load(&future->links);
        if (word & LINKS_CLOSED)
            return word;
        if (word & LINKS_LOCKED)
            async__back_off(&spin);
        else if (atomic_compare_exchange_weak(&future->links, &word, word | LINKS_LOCKED))
            return word;
    }
}

static void unlock_links(async_future *future, const struct link *first)
{
    /* Pairs with the exchanges in lock_links and close_links. */
    atomic_store_explicit(&future->links, (uintptr_t)first, memory_order_release);
}

static struct link *close_links(async_future *future, outcome result)
{
    struct spin spin = {0};
    for (;;) {
        uintptr_t word = LOAD_RELAXED(&future->links);
        if (word & LINKS_LOCKED)
            async__back_off(&spin);
        else if (atomic_compare_exchange_weak(&future->links, &word, result.word | LINKS_CLOSED))
            return pointer_of(word);
    }
}

static void count_consumer(const struct link *link, bool added)
{
    if (UNLIKELY(link->input->traits & IS_PROMISE) && link->owner) {
        struct promise *promise = (struct promise *)link->input;
        promise->consumers = added ? promise->consumers + 1 : promise->consumers - 1;
    }
}

static bool has_blocker(const struct link *link)
{
    const struct sleeper *sleeper = (const struct sleeper *)link;
    return !link->owner && (sleeper->blocker.waiter || sleeper->blocker.future);
}

bool async__link_attach(struct link *link)
{
    async_future *future = link->input;
    if (future_settled(future))
        return false;
    uint64_t state = atomic_load(&future->state);
    while (!(state & (SETTLED | HAS_LINKS)) &&
           !atomic_compare_exchange_weak(&future->state, &state,
                                         state + HAS_LINKS + LINK_REFERENCE + REFERENCE)) {
    }
    if (state & SETTLED)
        return false;

    uintptr_t word = lock_links(future);
    if (word & LINKS_CLOSED) {
        struct spin spin = {0};
        while (!future_settled(future))
            async__back_off(&spin);
        return false;
    }
    /* The list is a ring, so that its last link is at hand. A blocker goes first. */
    struct link *first = word ? pointer_of(word) : link;
    struct link *last = word ? first->previous : link;
    link->next = first;
    link->previous = last;
    last->next = link;
    first->previous = link;
    count_consumer(link, true);
    unlock_links(future, has_blocker(link) ? link : first);
    return true;
}

bool async__link_detach(struct link *link)
{
    uintptr_t word = lock_links(link->input);
    if (word & LINKS_CLOSED)
        return false;
    struct link *first = pointer_of(word);
    link->previous->next = link->next;
    link->next->previous = link->previous;
    if (first == link)
        first = link->next == link ? NULL : link->next;
    count_consumer(link, false);
    unlock_links(link->input, first);
    return true;
}

struct link *async__link_take_sole(async_future *future,
                                   bool (*accept)(async_future *owner, async_future *future))
{
    uintptr_t word = lock_links(future);
    struct link *link = pointer_of(word);
    async_future *owner = link && link->next == link && link->owner ? &link->owner->future : NULL;
    /*
     * The pin keeps a cancel or a waiter from following the owner's link and taking a reference.
     * Only try for it, since whoever has it may be waiting for the lock that is held here.
     */
    uint64_t state = owner ? atomic_load(&owner->state) : 0;
    bool pinned = (state & (ADOPTING | PINNED)) == ADOPTING &&
                  atomic_compare_exchange_strong(&owner->state, &state, state | PINNED);
    bool sole = pinned && accept(owner, future) && atomic_load(&future->state) / REFERENCE == 2;
    if (pinned && !sole)
        future_unpin(owner);
    unlock_links(future, sole ? NULL : link);
    return sole ? link : NULL;
}

async_future *async__future_consumer(async_future *future)
{
    uintptr_t word = lock_links(future);
    if (word & LINKS_CLOSED)
        return NULL;
    struct link *first = pointer_of(word), *link = first;
    while (link && !link->owner)
        link = link->next == first ? NULL : link->next;
    async_future *consumer = link ? future_retain(&link->owner->future) : NULL;
    unlock_links(future, first);
    return consumer;
}

bool async__sleeper_detach(struct sleeper *sleeper)
{
    if (async__link_detach(&sleeper->link))
        return true;
    while (!(async__event_wait(&sleeper->event, NEVER) & SLEEPER_WOKEN))
        async__event_clear(&sleeper->event, ~(uint32_t)SLEEPER_WOKEN);
    return false;
}

void async__future_visit_blocker(async_future *future,
                                 void (*visit)(struct blocker blocker, void *context),
                                 void *context)
{
    uintptr_t word = atomic_load(&future->links) ? lock_links(future) : LINKS_CLOSED;
    if (word & LINKS_CLOSED)
        return;
    const struct link *first = pointer_of(word);
    if (first && has_blocker(first))
        visit(((const struct sleeper *)first)->blocker, context);
    unlock_links(future, first);
}

static void note_helper(struct blocker blocker, void *found)
{
    *(bool *)found = blocker.future != NULL;
}

bool async__future_has_helper(async_future *future)
{
    bool found = false;
    async__future_visit_blocker(future, note_helper, &found);
    return found;
}

void async__link_fire(struct link *link)
{
    const struct failure *failure = future_failure(link->input);
    link->previous = link;
    async__fire_links(link, failure ? failure->error.code : 0);
}

void async__link_follow(struct link *link)
{
    async_future *input = link->input;
    /*
     * The stage may now have the promise's only reference. Taking one more and releasing it makes
     * async__promise_release check whether the promise has been abandoned.
     */
    bool promised = input->traits & IS_PROMISE;
    if (promised)
        future_retain(input);
    if (!async__link_attach(link))
        async__link_fire(link);
    if (promised)
        future_release(input);
}

/* `seen` is its state from before the links were closed. */
static void settle_and_fire(async_future *future, outcome result, uint64_t seen, struct link *links)
{
    const struct failure *failure = outcome_failure(result);
    int code = failure ? failure->error.code : 0;

    uint64_t dropped = seen & LINK_REFERENCE ? 2 * REFERENCE : REFERENCE;
    uint64_t before = atomic_fetch_add(&future->state, SETTLED - dropped);
    if ((before ^ seen) & LINK_REFERENCE)
        future_drop_reference(future);
    else if (before < dropped + REFERENCE)
        future_destroy(future);
    if (links)
        async__fire_links(links, code);
}

void async__settle(async_future *future, outcome result)
{
    uint64_t seen = LOAD_RELAXED(&future->state);
    if (result.word || (seen & HAS_LINKS)) {
        settle_and_fire(future, result, seen, close_links(future, result));
        return;
    }
    uint64_t before = atomic_fetch_add(&future->state, SETTLED - REFERENCE);
    if (UNLIKELY(before & LINK_REFERENCE)) {
        struct link *links = close_links(future, OWN_VALUE);
        future_drop_reference(future);
        if (links)
            async__fire_links(links, 0);
    } else if (before < 2 * REFERENCE) {
        future_destroy(future);
    }
}

outcome async__outcome_of(async_future *future)
{
    struct failure *failure = future_failure(future);
    if (failure)
        return outcome_failed(async__failure_retain(failure));
    return (outcome){(uintptr_t)future_retain(future_holder(future)) | OUTCOME_IS_FUTURE};
}

async_future *async__future_share(async_future *future)
{
    uint64_t state = atomic_load(&future->state);
    while (!atomic_compare_exchange_weak(
        &future->state, &state, state + REFERENCE + ((state & HOLDERS) == HOLDERS ? 0 : HOLDER))) {
    }
    return future;
}

bool async__future_relinquish(async_future *future)
{
    uint64_t state = atomic_load(&future->state);
    while (state & HOLDERS && (state & HOLDERS) != HOLDERS &&
           !atomic_compare_exchange_weak(&future->state, &state, state - HOLDER)) {
    }
    return state & HOLDERS;
}

uint64_t async__future_pin(async_future *future)
{
    struct spin spin = {0};
    for (;;) {
        uint64_t state = atomic_load(&future->state);
        if ((state & (CLAIMED | ADOPTING)) == CLAIMED)
            return 0;
        if (state & PINNED)
            async__back_off(&spin);
        else if (atomic_compare_exchange_weak(&future->state, &state, state | PINNED))
            return state | PINNED;
    }
}

void async__value_destroy(async_future *holder)
{
    const struct async_slot *result = &holder->function->result;
    if (result->carry == ASYNC_CARRY_OWN || result->carry == ASYNC_CARRY_SHARED) {
        UNCANCELLABLE_ON_CALLER;
        result->release(future_frame(holder));
    } else if (result->carry == ASYNC_CARRY_STRING || result->carry == ASYNC_CARRY_ARRAY) {
        void *copy;
        memcpy(&copy, future_frame(holder), sizeof copy);
        free(copy);
    }
}

static void destroy_parts(async_future *future)
{
    if (future_outcome(future).word) {
        struct failure *failure = future_failure(future);
        if (failure && LOAD_RELAXED(&future->state) & LOST_RACE)
            async__failure_drop_owner(failure);
        if (failure)
            async__failure_release(failure);
        else
            future_drop_reference(future_holder(future));
    } else if (!(LOAD_RELAXED(&future->state) & TAKEN)) {
        async__value_destroy(future);
    }
    /* A promise and a node that were inherited half-way through a step are not safe to follow. */
    if (future_inherited(future))
        return;
    if (future->traits & IS_PROMISE && ((struct promise *)future)->behind)
        future_drop_reference(((struct promise *)future)->behind);
    if (future->traits & IS_NODE && ((struct node *)future)->kind->destroy)
        ((struct node *)future)->kind->destroy((struct node *)future);
    if (future->traits & HOLDS_EXECUTOR)
        counted_release((struct counted *)future->executor);
}

void async__future_destroy(async_future *future)
{
    destroy_parts(future);
    future_free(future);
}

/*
 * When stages hold every reference to a pending promise, nothing can settle it. It fails then, but
 * only if the program has released it at some point: one that handed its only reference to a stage
 * may still mean to settle it through the same pointer.
 */
void async__promise_release(async_future *future, bool by_program)
{
    uintptr_t word = future_settled(future) ? LINKS_CLOSED : lock_links(future);
    if (word & LINKS_CLOSED) {
        future_drop_reference(future);
        return;
    }
    struct promise *promise = (struct promise *)future;
    promise->released |= by_program;
    uint64_t references = atomic_load(&future->state) / REFERENCE;
    bool abandoned =
        promise->released && promise->consumers && references == promise->consumers + 1;
    bool last = !abandoned && atomic_fetch_sub(&future->state, REFERENCE) < 2 * REFERENCE;
    unlock_links(future, pointer_of(word));

    if (abandoned && future_claim(future, 0))
        async__settle(
            future, outcome_failed(async__failure(ASYNC_EABANDONED, future->function->name, NULL)));
    else if (abandoned || last)
        future_drop_reference(future);
}

void async__future_disown(async_future *future)
{
    struct failure *failure = async__failure_quiet(ASYNC_EFORKED, future->function->name);
    pthread_mutex_lock(&disown_lock);
    bool first = !(atomic_load(&future->state) & SETTLED);
    if (first) {
        atomic_store(&future->links, (uintptr_t)failure | LINKS_CLOSED);
        atomic_fetch_and(&future->state, ~(PINNED | ADOPTING));
        atomic_fetch_or(&future->state, CLAIMED | SETTLED);
    }
    pthread_mutex_unlock(&disown_lock);
    if (!first)
        async__failure_release(failure);
}

struct promise *async__promise_new(async__type type)
{
    static struct async_function promise_function = {.name = "async_promise"};
    struct shape shape = {sizeof(struct promise), type.size, type.align, 0, type.code};
    struct promise *promise =
        (struct promise *)future_new(&promise_function, shape, HAS_LINKS | REFERENCE, IS_PROMISE);
    if (promise) {
        atomic_init(&promise->countdown, 0);
        promise->behind = NULL;
        promise->consumers = 0;
        promise->released = promise->counts_down = false;
    }
    return promise;
}

/* Stands for any failed future when not even the reserve has room for one. */
static async_future last_resort = {.state = SETTLED | CLAIMED | UINT64_C(1) << 62,
                                   .function = &failed_function};

async_future *async__future_failed(struct failure *failure)
{
    struct block block = block_take(sizeof(async_future), alignof(async_future));
    if (!block.memory)
        block = async__block_take_reserved();
    async_future *future = block.memory;
    if (!future) {
        async__failure_release(failure);
        atomic_store(&last_resort.links, (uintptr_t)&async__failure_of_last_resort | LINKS_CLOSED);
        return future_retain(&last_resort);
    }
    *future = (async_future){.state = SETTLED | CLAIMED | REFERENCE,
                             .links = (uintptr_t)failure | LINKS_CLOSED,
                             .function = &failed_function,
                             .generation = async__generation,
                             .source = block.source};
    return future;
}

async_future *async__future_out_of_memory(const char *function)
{
    return async__future_failed(async__failure(ASYNC_ENOMEM, function, NULL));
}

static void start_child(void)
{
    async__generation++;
    pthread_mutex_init(&disown_lock, NULL);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(start_child);
}
