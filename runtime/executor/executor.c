#include "executor/executor.h"

#include "settings/settings.h"

#include <stdio.h>
#include <stdlib.h>

static void free_executor(struct counted *counted)
{
    async_executor *executor = (async_executor *)counted;
    if (executor->kind->destroy)
        executor->kind->destroy(executor);
    async__queue_destroy(&executor->queue);
    pthread_cond_destroy(&executor->changed);
    pthread_mutex_destroy(&executor->lock);
    free(executor->registration);
    free(executor);
}

static void adopt_config(async_executor *executor, const struct async_config *config)
{
    executor->config = *config;
    if (!config->thread_name_prefix[0])
        (void)snprintf(executor->config.thread_name_prefix, sizeof config->thread_name_prefix,
                       "%s-", executor->name);
    async__queue_set_limits(&executor->queue, config->queue_capacity,
                            async__settings_queue_memory(config));
    atomic_store(&executor->places, config->max_pool_size);
    atomic_store(&executor->adopter_limit,
                 config->wait_for_tasks_to_complete_on_shutdown ? config->await_termination.ns : 0);
    atomic_store(&executor->blocks, config->rejection_policy[0] == ASYNC_POLICY_BLOCK);
}

static void init_queue_and_lock(async_executor *executor)
{
    async__queue_init(&executor->queue, executor);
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
    executor->is_durable = config->type == ASYNC_TYPE_DURABLE;
    (void)snprintf(executor->name, sizeof executor->name, "%s", name);
    init_queue_and_lock(executor);
    adopt_config(executor, config);
    return executor;
}

const char *async_executor_name(const async_executor *executor)
{
    return executor->name;
}

struct async_config async_executor_config(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    struct async_config config = executor->config;
    pthread_mutex_unlock(&executor->lock);
    return config;
}

size_t async__executor_awake_threads(async_executor *executor)
{
    return executor->kind->awake_threads ? executor->kind->awake_threads(executor) : 0;
}

bool async__executor_is_idle(async_executor *executor)
{
    return !async__executor_awake_threads(executor) && !executor->foreign_calls &&
           !async__queue_entries(&executor->queue);
}

bool async__executor_is_busy(async_executor *executor)
{
    const struct executor_thread *thread = executor->threads.first;
    while (thread && !LOAD_RELAXED(&thread->running))
        thread = thread->next;
    return thread || executor->foreign_calls || atomic_load(&executor->queue.delayed) ||
           atomic_load(&executor->queue.held) || async__queue_entries(&executor->queue);
}

bool async__executor_has_ended(async_executor *executor)
{
    return atomic_load(&executor->gate) & GATE_CLOSED && !executor->threads.alive &&
           async__executor_is_idle(executor);
}

void async__executor_retune(async_executor *executor)
{
    if (executor->kind->retune)
        executor->kind->retune(executor);
}

static void change_gate(async_executor *executor, unsigned set, unsigned clear)
{
    unsigned gate = (atomic_load(&executor->gate) | set) & ~clear;
    async__queue_set_closed(&executor->queue, gate & GATE_CLOSED);
    /* A body may hear of a stop from `stops`, and its worker must then find the gate set. */
    atomic_store(&executor->gate, gate);
    if (set & GATE_STOPPED)
        atomic_fetch_add(&executor->stops, 1);
    async__executor_retune(executor);
    async__queue_wake_line(&executor->queue, true);
}

void async__executor_review(async_executor *executor)
{
    if (!async__executor_is_idle(executor))
        return;
    if ((atomic_load(&executor->gate) & (GATE_DRAINING | GATE_CLOSED)) == GATE_DRAINING &&
        !atomic_load(&executor->queue.delayed) && !atomic_load(&executor->queue.held))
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
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next)
        atomic_store(&thread->hooks_changed, true);
    async__executor_retune(executor);
    if (config->prestart && executor->kind->prestart)
        executor->kind->prestart(executor);
    async__queue_wake_line(&executor->queue, true);
    pthread_mutex_unlock(&executor->lock);
}

bool async__executor_enter(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    bool open = !(atomic_load(&executor->gate) & GATE_CLOSED);
    executor->foreign_calls += open;
    executor->activity++;
    pthread_mutex_unlock(&executor->lock);
    return open;
}

void async__executor_leave(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    /* It is zero only in a child that was forked inside the call. */
    executor->foreign_calls -= executor->foreign_calls > 0;
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
}

void async__executor_count_delayed(async_executor *executor, bool added)
{
    pthread_mutex_lock(&executor->lock);
    atomic_fetch_add(&executor->queue.delayed, added ? 1 : SIZE_MAX);
    executor->activity++;
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
    if (!added)
        queue_note_room(&executor->queue);
}

void async__executor_count_unheld(async_executor *executor)
{
    struct executor_thread *thread = async__self.thread;
    bool is_own = thread && thread->executor == executor && thread->serving;
    if (is_own)
        thread->has_released = true;
    /* One of its own threads will review it on its way to sleep. */
    if (atomic_fetch_sub(&executor->queue.held, 1) == 1 && !is_own) {
        pthread_mutex_lock(&executor->lock);
        executor->activity++;
        async__executor_review(executor);
        pthread_mutex_unlock(&executor->lock);
    }
    queue_note_room(&executor->queue);
}

bool async__executor_runs_here(async_executor *executor, bool *certain)
{
    if (!async__self.loop_thread || !executor->kind->program_thread)
        return false;
    pthread_mutex_lock(&executor->lock);
    bool here = executor->kind->program_thread(executor, certain) == async__self.loop_thread;
    pthread_mutex_unlock(&executor->lock);
    return here;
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
    executor->threads = (struct thread_list){.largest = executor->threads.largest};
    executor->foreign_calls = 0;
    executor->reports = (struct report_history){0};
    atomic_store(&executor->listeners, 0);
    atomic_store(&executor->surplus, 0);
    if (executor->kind->forget)
        executor->kind->forget(executor);
    async__queue_set_closed(&executor->queue, atomic_load(&executor->gate) & GATE_CLOSED);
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

async_executor *async__executor_of_thread(void)
{
    struct wait_slot *slot = async__self.loop_thread;
    if (async__self.thread || !slot)
        return async__self.thread ? executor_retain(async__self.thread->executor) : NULL;
    pthread_mutex_lock(&slot->lock);
    async_executor *loop = slot->loop ? executor_retain(slot->loop) : NULL;
    pthread_mutex_unlock(&slot->lock);
    return loop;
}
