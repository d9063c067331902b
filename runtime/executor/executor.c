#include "executor/executor.h"

#include <stdio.h>
#include <stdlib.h>

static void free_executor(struct counted *counted)
{
    async_executor *executor = (async_executor *)counted;
    if (executor->kind->destroy)
        executor->kind->destroy(executor);
    async__fifo_destroy(&executor->queue);
    pthread_cond_destroy(&executor->changed);
    pthread_mutex_destroy(&executor->lock);
    free(executor);
}

static void adopt_config(async_executor *executor, const struct async_config *config)
{
    executor->config = *config;
    if (!config->thread_name_prefix[0])
        (void)snprintf(executor->config.thread_name_prefix, sizeof config->thread_name_prefix,
                       "%s-", executor->name);
    atomic_store(&executor->capacity, config->queue_capacity);
}

static void init_queue_and_lock(async_executor *executor)
{
    async__fifo_init(&executor->queue);
    pthread_mutex_init(&executor->lock, NULL);
    async__condition_init(&executor->changed);
}

async_executor *async__executor_new(size_t size, const struct executor_kind *kind, const char *name,
                                    const struct async_config *config)
{
    async_executor *executor = aligned_alloc(alignof(async_executor), size);
    if (!executor)
        return NULL;
    memset(executor, 0, size);
    atomic_init(&executor->counted.references, 1);
    executor->counted.free = free_executor;
    executor->kind = kind;
    executor->ordered = config->type == ASYNC_TYPE_SINGLE || config->type == ASYNC_TYPE_EXTERNAL;
    (void)snprintf(executor->name, sizeof executor->name, "%s", name);
    init_queue_and_lock(executor);
    adopt_config(executor, config);
    return executor;
}

size_t async__executor_backlog(async_executor *executor)
{
    return async__fifo_size(&executor->queue) +
           (executor->kind->count_local ? executor->kind->count_local(executor) : 0);
}

bool async__executor_is_idle(async_executor *executor)
{
    return executor->parked == executor->threads && !executor->spares && !executor->guests &&
           !async__executor_backlog(executor);
}

bool async__executor_is_busy(async_executor *executor)
{
    const struct executor_thread *thread = executor->thread_list;
    while (thread && !LOAD_RELAXED(&thread->running))
        thread = thread->next;
    return thread || executor->guests || executor->delayed || async__executor_backlog(executor);
}

bool async__executor_has_ended(async_executor *executor)
{
    return atomic_load(&executor->gate) & GATE_CLOSED && !executor->alive &&
           async__executor_is_idle(executor);
}

void async__executor_offer_room(async_executor *executor, bool all)
{
    while (executor->first_for_room) {
        struct waiter *waiter = executor->first_for_room;
        executor->first_for_room = waiter->next_for_room;
        atomic_fetch_sub(&executor->room_waiters, 1);
        async__event_raise(&waiter->sleeper.event, SLEEPER_WOKEN);
        if (!all)
            break;
    }
}

void async__executor_made_room(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    async__executor_offer_room(executor, false);
    pthread_mutex_unlock(&executor->lock);
}

void async__executor_retune(async_executor *executor)
{
    if (executor->kind->retune)
        executor->kind->retune(executor);
}

static void change_gate(async_executor *executor, unsigned set, unsigned clear)
{
    unsigned gate = (atomic_load(&executor->gate) | set) & ~clear;
    async__fifo_set_closed(&executor->queue, gate & GATE_CLOSED);
    if (set & GATE_STOPPED)
        atomic_fetch_add(&executor->stops, 1);
    atomic_store(&executor->gate, gate);
    async__executor_retune(executor);
    async__executor_offer_room(executor, true);
}

void async__executor_review(async_executor *executor)
{
    if (!async__executor_is_idle(executor))
        return;
    if ((atomic_load(&executor->gate) & (GATE_DRAINING | GATE_CLOSED)) == GATE_DRAINING &&
        !executor->delayed)
        change_gate(executor, GATE_CLOSED, 0);
    pthread_cond_broadcast(&executor->changed);
}

void async__executor_set_gate(async_executor *executor, unsigned set, unsigned clear)
{
    pthread_mutex_lock(&executor->lock);
    change_gate(executor, set, clear);
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
}

void async__executor_configure(async_executor *executor, const struct async_config *config)
{
    pthread_mutex_lock(&executor->lock);
    adopt_config(executor, config);
    async__executor_retune(executor);
    if (config->prestart && executor->kind->prestart)
        executor->kind->prestart(executor);
    async__executor_offer_room(executor, true);
    pthread_mutex_unlock(&executor->lock);
}

bool async__executor_enter(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    bool open = !(atomic_load(&executor->gate) & GATE_CLOSED);
    executor->guests += open;
    executor->activity++;
    pthread_mutex_unlock(&executor->lock);
    return open;
}

void async__executor_leave(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    /* It is zero only in a child that was forked inside the call. */
    executor->guests -= executor->guests > 0;
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
}

void async__executor_count_delayed(async_executor *executor, bool added)
{
    pthread_mutex_lock(&executor->lock);
    executor->delayed = added ? executor->delayed + 1 : executor->delayed - 1;
    executor->activity++;
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
}

bool async__executor_await(async_executor *executor, bool (*done)(async_executor *executor),
                           int64_t deadline)
{
    while (!done(executor) &&
           async__condition_wait(&executor->changed, &executor->lock, deadline)) {
    }
    return done(executor);
}

void async__executor_forget(async_executor *executor)
{
    init_queue_and_lock(executor);
    executor->thread_list = NULL;
    executor->threads = executor->parked = executor->spares = executor->alive = 0;
    executor->guests = executor->delayed = 0;
    executor->orphaned = false;
    atomic_store(&executor->alarmed, false);
    executor->first_for_room = NULL;
    atomic_store(&executor->room_waiters, 0);
    atomic_store(&executor->blocked, 0);
    atomic_store(&executor->dead, 0);
    if (executor->kind->forget)
        executor->kind->forget(executor);
    async__fifo_set_closed(&executor->queue, atomic_load(&executor->gate) & GATE_CLOSED);
}

bool async__executor_is_current(const async_executor *executor)
{
    if (async__self.thread && async__self.thread->executor == executor)
        return true;
    for (const struct hold *hold = async__self.hold; hold; hold = hold->outer)
        if (hold->executor == executor)
            return true;
    for (const struct call *call = async__self.call; call; call = call->outer)
        if (call->future->executor == executor)
            return true;
    return false;
}
