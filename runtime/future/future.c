/* Settling, links and references. future.h describes the states. */
#include "future/future.h"

#include "future/value.h"

uint16_t async__generation;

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
    /* The list is a ring, so that its last link is at hand. */
    struct link *first = word ? pointer_of(word) : link;
    struct link *last = word ? first->previous : link;
    link->next = first;
    link->previous = last;
    last->next = link;
    first->previous = link;
    count_consumer(link, true);
    unlock_links(future, first);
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

static void add_due(struct firing *firing, struct link *link, int code)
{
    link->code = code;
    link->next = NULL;
    if (firing->first)
        firing->last->next = link;
    else
        firing->first = link;
    firing->last = link;
}

static void fire_next(struct firing *firing)
{
    struct link *link = firing->first;
    firing->first = link->next;
    link->owner->kind->fire(link);
}

/* Runs `firing` as the innermost loop, until it is empty. */
static void run_firing(struct firing *firing)
{
    struct firing *outer = async__self.firing;
    bool deferring = async__self.deferring;
    firing->outer = outer;
    firing->depth = outer ? outer->depth + 1 : 1;
    async__self.firing = firing;
    async__self.deferring = true;
    while (firing->first)
        fire_next(firing);
    async__self.firing = outer;
    async__self.deferring = deferring;
}

static void fire_all(struct link *first, int code)
{
    struct firing own = {0};
    struct firing *firing = async__self.deferring ? async__self.firing : &own;
    first->previous->next = NULL;
    for (struct link *link = first, *next; link; link = next) {
        next = link->next;
        if (link->owner)
            add_due(firing, link, code);
        else
            async__event_raise(&((struct sleeper *)link)->event, SLEEPER_WOKEN);
    }
    if (own.first)
        run_firing(&own);
}

void async__link_follow(struct link *link)
{
    async_future *input = link->input;
    /* This may be a promise's last reference outside a stage, which its release finds out. */
    bool promised = input->traits & IS_PROMISE;
    if (promised)
        future_retain(input);
    if (!async__link_attach(link)) {
        const struct failure *failure = future_failure(input);
        link->previous = link;
        fire_all(link, failure ? failure->error.code : 0);
    }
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
        fire_all(links, code);
}

struct link *async__close_links(async_future *future)
{
    return close_links(future, OWN_VALUE);
}

void async__settle_closed(async_future *future, struct link *links)
{
    settle_and_fire(future, OWN_VALUE, 0, links);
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
            fire_all(links, 0);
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

static void destroy_parts(async_future *future)
{
    if (future_outcome(future).word) {
        struct failure *failure = future_failure(future);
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
    for (struct firing *firing = async__self.firing; firing; firing = firing->outer)
        firing->first = NULL;
}

__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(NULL, NULL, start_child);
}
