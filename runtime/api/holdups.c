#include "api/holdups.h"

#include "api/registry.h"
#include "executor/stragglers.h"
#include "task/adopters.h"
#include "wait/search.h"
#include "wait/show.h"

enum {
    USUAL_WAITS = 16
};

struct survey {
    int64_t cutoff;
    struct array awaited; /* futures, each with a reference */
    size_t foreign_waits;
    bool needs_room; /* in an executor that adopters hold up */
};

static bool was_held_up_by_adopters(const async_executor *executor)
{
    return executor && executor->registration->drain.held_up_by_adopters &&
           async__adopters_remain();
}

/* Returns false if the wait may end whatever its future does, or if there is no memory. */
static bool note_wait(struct survey *survey, const struct waiter *waiter)
{
    if (waiter && was_held_up_by_adopters(waiter->room)) {
        survey->needs_room = true;
        return true;
    }
    async_future *future = waiter && waiter->deadline == NEVER ? waiter->sleeper.link.input : NULL;
    async_future **place =
        future ? async__array_add(&survey->awaited, sizeof(async_future *)) : NULL;
    if (place)
        *place = future_retain(future);
    return place != NULL;
}

static bool note_wait_of(struct survey *survey, struct executor_thread *thread)
{
    pthread_mutex_lock(&thread->slot.lock);
    bool noted = note_wait(survey, thread->slot.waiter);
    pthread_mutex_unlock(&thread->slot.lock);
    return noted;
}

static void note_foreign_wait(const async_future *task, const struct waiter *waiter, void *context)
{
    struct survey *survey = context;
    if (!async__is_straggler(task, survey->cutoff))
        survey->foreign_waits += note_wait(survey, waiter);
}

/* Needs the lock. Takes it for granted that the waits which it notes are held up. */
static struct holdups survey_calls(struct survey *survey, async_executor *executor)
{
    size_t stragglers = 0, waiters = 0, lenders = 0, awake_lenders = 0;
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next) {
        if (atomic_load(&thread->awaits_borrowers)) {
            lenders++;
            awake_lenders += thread->serving;
        } else if (!LOAD_RELAXED(&thread->running)) {
            continue;
        } else if (async__is_straggler(LOAD_RELAXED(&thread->task), survey->cutoff)) {
            stragglers++;
        } else if (note_wait_of(survey, thread)) {
            waiters++;
        } else {
            return (struct holdups){.cause = NOT_HELD_UP};
        }
    }
    size_t threads = stragglers + waiters, foreign = executor->foreign_calls;
    if (threads + foreign == 0 || async__executor_awake_threads(executor) > threads + awake_lenders)
        return (struct holdups){.cause = NOT_HELD_UP};
    if (foreign) {
        async__visit_foreign_waits(executor, note_foreign_wait, survey);
        if (async__stragglers_of(executor, survey->cutoff) + survey->foreign_waits <
            stragglers + foreign)
            return (struct holdups){.cause = NOT_HELD_UP};
    }
    return (struct holdups){.cause = survey->needs_room ? BY_ADOPTERS : BY_STRAGGLERS,
                            .threads = threads,
                            .activity = executor->activity,
                            .has_other_threads = executor->threads.alive > threads + lenders,
                            .has_queued = async__queue_entries(&executor->queue) > 0,
                            .has_delayed = atomic_load(&executor->queue.delayed) > 0,
                            .has_line = atomic_load(&executor->queue.line_length) > 0};
}

static bool is_straggler(async_future *future, const void *cutoff)
{
    if ((atomic_load(&future->state) & (CLAIMED | STARTED | ADOPTING)) != (CLAIMED | STARTED))
        return false;
    const struct drain_notes *notes =
        future->executor ? &future->executor->registration->drain : NULL;
    return (notes && notes->stopped_before && notes->abandoned) ||
           async__is_straggler(future, *(const int64_t *)cutoff);
}

static bool is_straggler_or_adopter(async_future *future, const void *cutoff)
{
    if (!(atomic_load(&future->state) & (CLAIMED | WAITING | HELD)))
        return was_held_up_by_adopters(future->executor);
    return async__is_listed_adopter(future) || is_straggler(future, cutoff);
}

static enum holdup cause_for(async_future *awaited, int64_t cutoff)
{
    if (!async__search_is_stuck(awaited, SIZE_MAX, is_straggler_or_adopter, &cutoff))
        return NOT_HELD_UP;
    return async__search_is_stuck(awaited, SIZE_MAX, is_straggler, &cutoff) ? BY_STRAGGLERS
                                                                            : BY_ADOPTERS;
}

struct holdups async__holdups_of(async_executor *executor, int64_t cutoff)
{
    async_future *buffer[USUAL_WAITS];
    struct survey survey = {.cutoff = cutoff, .awaited = {buffer, 0, USUAL_WAITS, true}};
    pthread_mutex_lock(&executor->lock);
    struct holdups holdups = survey_calls(&survey, executor);
    pthread_mutex_unlock(&executor->lock);

    for (size_t i = 0; i < survey.awaited.count; i++) {
        async_future *awaited = ((async_future **)survey.awaited.items)[i];
        enum holdup cause = holdups.cause ? cause_for(awaited, cutoff) : NOT_HELD_UP;
        if (cause != BY_STRAGGLERS)
            holdups.cause = cause;
        future_release(awaited);
    }
    array_free(&survey.awaited);
    executor->registration->drain.held_up_by_adopters = holdups.cause == BY_ADOPTERS;
    return holdups;
}
