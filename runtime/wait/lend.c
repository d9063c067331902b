#include "wait/lend.h"

#include "executor/refuse.h"
#include "os/thread.h"

#define LOCK_PATIENCE (50 * MILLISECOND)

enum {
    FEW_CALLS = 16,
    LATER_CALLS_CHECKED = 64 /* the next search finds any others that have been queued */
};

static bool is_queued(const async_future *task)
{
    return task && !(atomic_load(&task->state) & (CLAIMED | WAITING | HELD));
}

/* The first queued call among `most` of the list, from `*next` on. */
static async_future *pick_listed(const struct array *list, size_t *next, size_t most, bool take)
{
    async_future **tasks = list->items;
    while (*next < list->count && (!tasks[*next] || atomic_load(&tasks[*next]->state) & CLAIMED))
        ++*next;
    for (size_t i = *next; i < list->count && i - *next < most; i++) {
        async_future *task = tasks[i];
        if (is_queued(task)) {
            tasks[i] = take ? NULL : task;
            return task;
        }
    }
    return NULL;
}

static bool is_descendant(async_future *task, const void *ancestor)
{
    if (!(task->traits & HAS_PARENT))
        return false;
    /* Whoever claims a task releases its parent, so hold claims off. Nobody can claim a detached
     * one while it is in the queue. */
    bool detached = task->traits & IS_DETACHED;
    uint64_t state = detached ? 0 : async__future_pin(task);
    bool descends = (detached || (state && !(state & CLAIMED))) &&
                    async__family_descends(parent_of(task), *(const struct ancestor *)ancestor);
    if (state)
        future_unpin(task);
    return descends;
}

static struct selection descendants_of(const struct ancestor *ancestor, bool remove)
{
    return (struct selection){is_descendant, ancestor, ancestor->thread, remove};
}

bool async__is_flooding(const struct waiter *waiter)
{
    const struct call *call = async__self.call;
    return call && call->family && call->children > FEW_CALLS &&
           async__queue_find(&waiter->room->queue, &(struct fifo_cursor){0}, 0,
                             descendants_of(&waiter->ancestor, false));
}

static bool needs_descendants(const struct waiter *waiter)
{
    return waiter->needs->promise || waiter->room == waiter->pool;
}

/* Needs the wait slot. Without `take` it only says whether there is a call to run. */
static struct pick pick_call(struct lending *lending, struct waiter *waiter, bool take)
{
    struct needs *needs = waiter->needs;
    struct queue *queue = &waiter->pool->queue;
    if (atomic_load(&waiter->pool->gate) & GATE_STOPPED)
        return (struct pick){0};
    async_future *task = pick_listed(&needs->queued, &needs->next_queued, SIZE_MAX, take);
    if (!task)
        task = pick_listed(&needs->later, &needs->next_later, LATER_CALLS_CHECKED, take);
    if (task)
        return (struct pick){task, false};
    if (needs_descendants(waiter) && waiter->ancestor.thread)
        task = async__queue_find(queue, &lending->cursor, waiter->first_position,
                                 descendants_of(&waiter->ancestor, take));
    if (!task && needs->other.thread)
        task =
            async__queue_find(queue, &needs->other_cursor, 0, descendants_of(&needs->other, take));
    return (struct pick){task, true};
}

static bool is_using_place(const struct lending *borrower, const struct waiter *waiter)
{
    const struct needs *needs = waiter->needs;
    if (borrower->stalled)
        return false;
    if (borrower->taken_in == waiter->start || !needs->complete || needs_descendants(waiter))
        return true;
    for (size_t i = 0; i < needs->running.count; i++)
        if (((async_future **)needs->running.items)[i] == borrower->call)
            return true;
    return false;
}

/* Needs the wait slot. `except` may be NULL. */
static bool place_is_in_use(const struct lending *lending, const struct waiter *waiter,
                            const struct lending *except)
{
    const struct lending *borrower = lending->borrowers;
    while (borrower && (borrower == except || !is_using_place(borrower, waiter)))
        borrower = borrower->next;
    return borrower != NULL;
}

/* Needs the lender's wait slot. */
static struct pick assign_call(struct lending *borrower, struct waiter *waiter)
{
    struct lending *lender = borrower->lender->lending;
    struct pick pick = place_is_in_use(lender, waiter, borrower) ? (struct pick){0}
                                                                 : pick_call(lender, waiter, true);
    borrower->call = pick.task;
    borrower->taken_in = waiter->start;
    borrower->stalled = false;
    waiter->has_lent |= pick.task != NULL;
    return pick;
}

/* With no lock held. On success the caller has one reference. */
static bool claim(struct pick pick, uint64_t also)
{
    if (pick.dequeued) {
        queue_note_room(&pick.task->executor->queue);
        return async__claim_dequeued(pick.task, also);
    }
    bool claimed = async__claim_in_queue(pick.task, also);
    future_drop_reference(pick.task);
    return claimed;
}

/* Whether each of the pool's threads, or each but the borrowers, is idle or blocked in the runtime.
 */
static bool every_thread_waits(async_executor *pool, bool except_borrowers)
{
    bool waits = true;
    pthread_mutex_lock(&pool->lock);
    for (struct executor_thread *thread = pool->threads.first; thread && waits;
         thread = thread->next) {
        pthread_mutex_lock(&thread->slot.lock);
        waits = thread->slot.waiter || !LOAD_RELAXED(&thread->running) ||
                (except_borrowers && LOAD_RELAXED(&thread->lending->lender));
        pthread_mutex_unlock(&thread->slot.lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return waits;
}

/*
 * A body may hold a lock while it makes calls that need the same lock. Lending to those makes no
 * room, so if no other thread can make any, the borrower counts as stalled until its call ends.
 */
static void notice_borrower_on_lock(struct executor_thread *thread)
{
    pthread_mutex_lock(&thread->slot.lock);
    const struct lending *borrower = thread->lending->borrowers;
    int id = borrower && !borrower->stalled ? LOAD_RELAXED(&borrower->thread->id) : 0;
    pthread_mutex_unlock(&thread->slot.lock);
    if (!id || !every_thread_waits(thread->executor, true) || !async__thread_waits_for_lock(id))
        return;
    pthread_mutex_lock(&thread->slot.lock);
    if (borrower == thread->lending->borrowers)
        thread->lending->borrowers->stalled = true;
    pthread_mutex_unlock(&thread->slot.lock);
}

static void fail_for_want_of_a_thread(struct executor_thread *thread, struct waiter *waiter)
{
    pthread_mutex_lock(&thread->slot.lock);
    struct pick pick = pick_call(thread->lending, waiter, true);
    pthread_mutex_unlock(&thread->slot.lock);
    if (pick.task && claim(pick, 0))
        async__refuse_claimed(waiter->pool, pick.task, ASYNC_ENOTHREAD,
                              "all its threads are waiting, and no other could be started");
    async__event_raise(&waiter->sleeper.event, SLEEPER_LOOK_AGAIN);
}

static void grant(struct executor_thread *thread, struct waiter *waiter, struct lending *borrower)
{
    pthread_mutex_lock(&thread->slot.lock);
    borrower->lender = thread;
    borrower->next = thread->lending->borrowers;
    thread->lending->borrowers = borrower;
    /* Picked now, so that the call runs even if the wait ends before the spare wakes. */
    borrower->first = assign_call(borrower, waiter);
    pthread_mutex_unlock(&thread->slot.lock);
    thread->lending->has_lent = true;
    async__event_raise(&borrower->event, LOAN_GRANTED);
}

enum place_state async__lend(struct waiter *waiter, bool again, bool desperate, size_t *borrowers)
{
    struct executor_thread *thread = async__self.thread;
    async_executor *pool = waiter->pool;
    if (waiter->room == pool && clock_now() - waiter->start >= LOCK_PATIENCE)
        notice_borrower_on_lock(thread);
    pthread_mutex_lock(&thread->slot.lock);
    bool in_use = place_is_in_use(thread->lending, waiter, NULL);
    bool wanted = !in_use && pick_call(thread->lending, waiter, false).task;
    *borrowers = 0;
    for (struct lending *borrower = thread->lending->borrowers; borrower; borrower = borrower->next)
        ++*borrowers;
    pthread_mutex_unlock(&thread->slot.lock);

    if (!wanted)
        return in_use ? PLACE_IN_USE : PLACE_UNWANTED;
    if (*borrowers && !again)
        return PLACE_TIED_UP;
    if (pool->kind->has_idle_thread(pool))
        return PLACE_WANTED;
    struct executor_thread *spare = pool->kind->reserve_spare(pool);
    if (spare) {
        grant(thread, waiter, spare->lending);
        return PLACE_IN_USE;
    }
    if (waiter->room)
        return PLACE_TIED_UP;
    if (desperate && every_thread_waits(pool, false))
        fail_for_want_of_a_thread(thread, waiter);
    return PLACE_WANTED;
}

/* Needs the lender's wait slot. */
static void wake_lender(const struct executor_thread *lender)
{
    if (lender->slot.waiter)
        async__event_raise(&lender->slot.waiter->sleeper.event, SLEEPER_LOOK_AGAIN);
}

void async__loan_set_stalled(struct executor_thread *thread, bool stalled)
{
    struct lending *borrower = thread->lending;
    struct executor_thread *lender = borrower->lender;
    if (!lender || borrower->stalled == stalled)
        return;
    pthread_mutex_lock(&lender->slot.lock);
    borrower->stalled = stalled;
    wake_lender(lender);
    pthread_mutex_unlock(&lender->slot.lock);
}

static struct pick next_call_or_return(struct lending *borrower, bool willing)
{
    struct executor_thread *lender = borrower->lender;
    struct pick pick = {0};
    pthread_mutex_lock(&lender->slot.lock);
    struct waiter *waiter = lender->slot.waiter;
    if (willing && waiter && waiter->needs)
        pick = assign_call(borrower, waiter);
    if (!pick.task) {
        struct lending **place = &lender->lending->borrowers;
        while (*place && *place != borrower)
            place = &(*place)->next;
        *place = borrower->next;
        borrower->lender = NULL;
        wake_lender(lender);
        async__event_raise(&lender->lending->event, LOAN_RETURNED);
    }
    pthread_mutex_unlock(&lender->slot.lock);
    return pick;
}

async_future *async__loan_next(struct executor_thread *thread, bool willing)
{
    struct lending *borrower = thread->lending;
    struct pick pick = borrower->first;
    borrower->first.task = NULL;
    while (!pick.task || !claim(pick, STARTED)) {
        pick = next_call_or_return(borrower, willing);
        if (!pick.task)
            return NULL;
    }
    return pick.task;
}

void async__await_borrowers(struct executor_thread *thread)
{
    struct lending *lending = thread->lending;
    lending->has_lent = false;
    for (;;) {
        pthread_mutex_lock(&thread->slot.lock);
        bool any = lending->borrowers != NULL;
        async__event_clear(&lending->event, LOAN_RETURNED);
        pthread_mutex_unlock(&thread->slot.lock);
        if (!any)
            return;
        if (event_spin(&lending->event))
            continue;
        async__loan_set_stalled(thread, true);
        async__event_wait(&lending->event, NEVER);
    }
}
