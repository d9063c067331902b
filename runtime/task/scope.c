#include "task/scope.h"

#include "future/firing.h"
#include "os/timeline.h"

enum {
    CHUNK_ENTRIES = 61,
    CREDIT = 64,
    LEAST_SWEEP = 16, /* chunks */
    /* In an entry, in place of a task. */
    ENTRY_LOCKED = 1,
    ENTRY_RESERVED = 2,
    TURNS_BEFORE_LEAVING = 8
};

struct member_chunk {
    struct member_chunk *next;
    size_t used;
    uint8_t source; /* of its block */
    _Atomic uintptr_t entries[CHUNK_ENTRIES];
};

struct async_function async__scope_function = {.name = "async_scope"};
struct scope async__failed_scope = {.deadline = NEVER};

static void lock(struct scope *scope)
{
    spin_lock(&scope->locked);
}

static void unlock(struct scope *scope)
{
    spin_unlock(&scope->locked);
}

/* Needs the lock. Once the scope is closed, `pending` must be exact. */
static void count(struct scope *scope)
{
    if (!scope->credit) {
        scope->credit = scope->closed ? 1 : CREDIT;
        atomic_fetch_add(&scope->pending, scope->credit);
    }
    scope->credit--;
}

void async__scope_count(struct scope *scope, struct membership *membership)
{
    lock(scope);
    count(scope);
    unlock(scope);
    *membership = (struct membership){.scope = scope};
}

/* Returns what the entry held, which is 0 if it is clear and was left so. */
static uintptr_t lock_entry(_Atomic uintptr_t *entry, uintptr_t keep, uintptr_t add)
{
    struct spin spin = {0};
    for (uintptr_t word; (word = atomic_load(entry));) {
        if (word & ENTRY_LOCKED)
            async__back_off(&spin);
        else if (atomic_compare_exchange_weak(entry, &word, (word & keep) | add))
            return word;
    }
    return 0;
}

static bool is_empty(const struct member_chunk *chunk)
{
    size_t clear = 0;
    while (clear < chunk->used && !atomic_load(&chunk->entries[clear]))
        clear++;
    return clear == chunk->used;
}

/* Needs the lock. Frees the empty chunks from `*place` on, and returns the first that is left. */
static struct member_chunk *skip_empty(struct scope *scope, struct member_chunk **place)
{
    while (*place != scope->last && is_empty(*place)) {
        struct member_chunk *empty = *place;
        *place = empty->next;
        block_give((struct block){empty, empty->source});
        scope->chunks--;
    }
    return *place;
}

/* Needs the lock. NULL if there is no memory. */
static _Atomic uintptr_t *new_entry(struct scope *scope)
{
    if (LIKELY(scope->last && scope->last->used < CHUNK_ENTRIES))
        return &scope->last->entries[scope->last->used++];
    if (scope->chunks >= LEAST_SWEEP && scope->chunks >= scope->chunks_to_sweep_at) {
        for (struct member_chunk **place = &scope->first; skip_empty(scope, place) != scope->last;)
            place = &(*place)->next;
        scope->chunks_to_sweep_at = 2 * scope->chunks;
    }
    struct block block = block_take(sizeof(struct member_chunk), alignof(struct member_chunk));
    struct member_chunk *chunk = block.memory;
    if (!chunk)
        return NULL;
    chunk->next = NULL;
    chunk->used = 1;
    chunk->source = block.source;
    *(scope->last ? &scope->last->next : &scope->first) = chunk;
    scope->last = chunk;
    scope->chunks++;
    return &chunk->entries[0];
}

bool async__scope_join(struct scope *scope, struct membership *membership, async_future *task)
{
    lock(scope);
    _Atomic uintptr_t *entry = task && LOAD_RELAXED(&scope->cancelled) ? NULL : new_entry(scope);
    if (entry) {
        count(scope);
        *membership = (struct membership){scope, entry};
        STORE_RELAXED(entry, task ? (uintptr_t)task : ENTRY_RESERVED);
    }
    unlock(scope);
    return entry != NULL;
}

bool async__scope_list(async_future *task)
{
    if (!is_member(task))
        return true;
    struct membership *membership = membership_of(task);
    struct scope *scope = membership->scope;
    lock(scope);
    /* The member may have ended. If it has not yet said so, no sweep has freed its entry. */
    _Atomic uintptr_t *entry = atomic_load(&membership->entry);
    for (struct spin spin = {0}; entry; async__back_off(&spin)) {
        uintptr_t word = ENTRY_RESERVED;
        if (atomic_compare_exchange_strong(entry, &word, (uintptr_t)task) || !word)
            break;
    }
    bool cancelled = LOAD_RELAXED(&scope->cancelled);
    unlock(scope);
    return !cancelled;
}

void async__membership_lock(struct membership *membership)
{
    _Atomic uintptr_t *entry = LOAD_RELAXED(&membership->entry);
    if (entry)
        lock_entry(entry, UINTPTR_MAX, ENTRY_LOCKED);
}

void async__membership_unlock(struct membership *membership, bool keep_listed)
{
    _Atomic uintptr_t *entry = LOAD_RELAXED(&membership->entry);
    if (!entry)
        return;
    if (!keep_listed)
        STORE_RELAXED(&membership->entry, NULL);
    atomic_fetch_and(entry, keep_listed ? ~(uintptr_t)ENTRY_LOCKED : 0);
}

void async__scope_leave(struct scope *scope, size_t count)
{
    if (atomic_fetch_sub(&scope->pending, count) == count)
        scope->finish(scope);
}

/*
 * A member's failure may still have to pass through combinators, whose links this thread has yet to
 * fire. Until then nobody knows whether it will be read, so the scope must not finish. The member
 * therefore leaves the scope from a link of its own, which goes to the back of the loop a few
 * times.
 */
struct leaving {
    struct link link;
    uint8_t source; /* of its block */
};

void async__scope_fire(struct link *link)
{
    struct scope *scope = (struct scope *)link->owner;
    if (async__self.firing->first && link->code++ < TURNS_BEFORE_LEAVING) {
        async__firing_add(async__self.firing, link);
        return;
    }
    block_give((struct block){link, ((struct leaving *)link)->source});
    async__scope_leave(scope, 1);
}

/* A member that is itself a scope always leaves this way, so that deep nesting needs no stack. */
static bool leave_later(struct scope *scope, bool always)
{
    if (!always && (!async__self.deferring || !async__self.firing->first))
        return false;
    struct block block = block_take(sizeof(struct leaving), alignof(struct leaving));
    struct leaving *leaving = block.memory;
    if (leaving) {
        *leaving = (struct leaving){{.owner = &scope->node}, block.source};
        leaving->link.previous = &leaving->link;
        async__fire_links(&leaving->link, 0);
    }
    return leaving != NULL;
}

void async__scope_settle(async_future *task, outcome result)
{
    struct membership *membership = membership_of(task);
    struct scope *scope = membership->scope;
    struct failure *failure = is_member(task) ? outcome_failure(result) : NULL;
    /* Whoever cancelled a member does not need it, so its failure cancels no others. */
    bool unread =
        failure && !LOAD_RELAXED(&failure->read) && !(atomic_load(&task->state) & CANCEL_REQUESTED);
    bool nested = future_as_scope(task);
    uint8_t generation = task->generation;
    _Atomic uintptr_t *entry = LOAD_RELAXED(&membership->entry);
    /* Clearing the entry publishes this to async__scope_list, by way of the sweep and the lock. */
    STORE_RELAXED(&membership->entry, NULL);
    if (entry)
        lock_entry(entry, 0, 0);
    if (unread)
        async__scope_watch_failure(scope, failure);
    async__settle(task, result);
    if (!forked_since(generation) && !((unread || nested) && leave_later(scope, nested)))
        async__scope_leave(scope, 1);
}

void async__scope_watch_failure(struct scope *scope, struct failure *failure)
{
    if (!scope || !scope->finish)
        return;
    struct failure_owner *none = NULL;
    future_retain(&scope->node.future);
    if (LOAD_RELAXED(&failure->read) ||
        !atomic_compare_exchange_strong(&failure->owner, &none, &scope->owner))
        future_drop_reference(&scope->node.future);
}

bool async__scope_set_cause(struct scope *scope, struct failure *cause)
{
    lock(scope);
    bool first = !scope->finished && !scope->cause && !LOAD_RELAXED(&scope->cancelled);
    if (first)
        scope->cause = cause;
    unlock(scope);
    return first;
}

bool async__scope_mark_cancelled(struct scope *scope)
{
    lock(scope);
    bool first = !scope->finished && !LOAD_RELAXED(&scope->cancelled);
    if (first) {
        scope->out_of_time = scope->deadline != NEVER && async__timeline_now() >= scope->deadline;
        atomic_store(&scope->cancelled, true);
    }
    unlock(scope);
    return first;
}

/* Returns false if there was no room or no memory for the entry's task. */
static bool add_member(_Atomic uintptr_t *entry, struct array *members, size_t most, uint64_t skip)
{
    uintptr_t word = lock_entry(entry, UINTPTR_MAX, ENTRY_LOCKED);
    if (!word)
        return true;
    async_future *task = word == ENTRY_RESERVED ? NULL : pointer_of(word);
    bool wanted = task && !(atomic_load(&task->state) & skip);
    async_future **place =
        wanted && members->count < most ? async__array_add(members, sizeof(async_future *)) : NULL;
    if (place)
        *place = future_retain(task);
    atomic_store(entry, word);
    return place || !wanted;
}

bool async__scope_members(struct scope *scope, struct array *members, size_t most, uint64_t skip)
{
    bool all = true;
    most = most < SIZE_MAX - members->count ? members->count + most : SIZE_MAX;
    lock(scope);
    for (struct member_chunk **place = &scope->first; all && *place; place = &(*place)->next) {
        struct member_chunk *chunk = skip_empty(scope, place);
        for (size_t i = 0; all && i < chunk->used; i++)
            all = add_member(&chunk->entries[i], members, most, skip);
    }
    unlock(scope);
    return all;
}

size_t async__scope_size(struct scope *scope, bool *closed)
{
    lock(scope);
    *closed = scope->closed;
    size_t size = atomic_load(&scope->pending) - scope->credit - !scope->closed;
    unlock(scope);
    return size;
}

void async__scope_close(struct scope *scope)
{
    lock(scope);
    size_t unused = scope->credit;
    scope->closed = true;
    scope->credit = 0;
    unlock(scope);
    async__scope_leave(scope, unused + 1);
}

struct failure *async__scope_end(struct scope *scope)
{
    lock(scope);
    scope->finished = true;
    for (struct member_chunk *chunk = scope->first, *next; chunk; chunk = next) {
        next = chunk->next;
        block_give((struct block){chunk, chunk->source});
    }
    scope->first = scope->last = NULL;
    unlock(scope);
    return scope->cause;
}
