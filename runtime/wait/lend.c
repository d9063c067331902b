#include "wait/lend.h"

#include "executor/refuse.h"
#include "os/proc.h"

#include <limits.h>

#define LOCK_PATIENCE (50 * MILLISECOND)
/* How long a place must be tied up before it is used again. See relend_delay. */
#define FIRST_RELEND_DELAY (10 * MILLISECOND)
#define LAST_RELEND_DELAY SECOND
#define MEETING_DELAY MILLISECOND
/* How long a call that was started on a guess, and may never end, can hold up the others. */
#define GUESS_PATIENCE SECOND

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

/* Whether the task descends from any of the ancestors. */
static bool is_descendant(async_future *task, const struct ancestor *ancestors, size_t count)
{
    if (!(task->traits & HAS_PARENT))
        return false;
    /* Whoever claims a task releases its parent, so hold claims off. Nobody can claim a detached
     * one while it is in the queue. */
    bool detached = task->traits & IS_DETACHED, descends = false;
    uint64_t state = detached ? 0 : async__future_pin(task);
    for (size_t i = 0; i < count && !descends && (detached || (state && !(state & CLAIMED))); i++)
        descends = async__family_descends(parent_of(task), ancestors[i]);
    if (state)
        future_unpin(task);
    return descends;
}

static bool descends_from_one(async_future *task, const void *ancestor)
{
    return is_descendant(task, ancestor, 1);
}

static bool descends_from_others(async_future *task, const void *context)
{
    const struct needs *needs = context;
    return is_descendant(task, needs->others, needs->other_count);
}

static struct selection descendants_of(const struct ancestor *ancestor, bool remove)
{
    return (struct selection){descends_from_one, ancestor, ancestor->thread, remove};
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
    if (needs_descendants(waiter) && atomic_load(&waiter->seeks_descendants))
        task = async__queue_find(queue, &lending->cursor, waiter->first_position,
                                 descendants_of(&waiter->ancestor, take));
    if (!task && needs->other_count)
        task = async__queue_find(queue, &needs->others_cursor, 0,
                                 (struct selection){descends_from_others, needs, NULL, take});
    return (struct pick){task, true};
}

static bool is_awaited(const struct lending *borrower, const struct waiter *waiter)
{
    const struct array *running = &waiter->needs->running;
    if (borrower->taken_in == waiter->start)
        return !borrower->guessed;
    for (size_t i = 0; i < running->count; i++)
        if (((async_future **)running->items)[i] == borrower->call)
            return true;
    return false;
}

static bool is_using_place(const struct lending *borrower, const struct waiter *waiter)
{
    const struct needs *needs = waiter->needs;
    if (borrower->use != USE_RUNNING || borrower->left_behind)
        return false;
    bool awaited = is_awaited(borrower, waiter);
    if (awaited && !needs->race)
        return true;
    bool may_help = awaited || borrower->taken_in == waiter->start || !needs->complete ||
                    needs_descendants(waiter);
    return may_help && (waiter->room || clock_roughly() < borrower->trusted_until);
}

/* `first`, multiplied by four `times` times, or until it passes `most`. */
static int64_t back_off(int64_t first, size_t times, int64_t most)
{
    for (; times && first < most; times--)
        first *= 4;
    return clock_earlier(first, most);
}

/*
 * Needs the wait slot. Counts the borrowers, except those that are waiting for each other at a
 * countdown.
 */
static size_t count_borrowers(const struct lending *lending)
{
    size_t count = 0;
    for (const struct lending *borrower = lending->borrowers; borrower; borrower = borrower->next)
        count += borrower->use != USE_MEETING;
    return count;
}

/* Needs the lender's wait slot. */
static void set_surplus(struct lending *borrower, bool surplus)
{
    if (borrower->surplus != surplus)
        atomic_fetch_add(&borrower->thread->executor->surplus, surplus ? 1 : UINT_MAX);
    borrower->surplus = surplus;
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
    borrower->overtaken = fifo_tail(&waiter->pool->queue.fifo);
    borrower->guessed = pick.dequeued;
    borrower->left_behind = false;
    borrower->use = USE_RUNNING;
    borrower->trusted_until =
        clock_roughly() + back_off(GUESS_PATIENCE, count_borrowers(lender) - 1, NEVER / 8);
    if (pick.task) {
        waiter->call_taken = true;
        lender->tied_up_since = lender->tied_up_for = 0;
    }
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

/*
 * Whether each of the pool's threads, or each but the borrowers, is idle or blocked in the runtime.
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
    int id = borrower && borrower->use == USE_RUNNING ? LOAD_RELAXED(&borrower->thread->id) : 0;
    pthread_mutex_unlock(&thread->slot.lock);
    if (!id || !every_thread_waits(thread->executor, true) || !async__thread_waits_for_lock(id))
        return;
    pthread_mutex_lock(&thread->slot.lock);
    if (borrower == thread->lending->borrowers)
        thread->lending->borrowers->use = USE_STALLED;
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
    borrower->depth = thread->lending->lender ? thread->lending->depth + 1 : 1;
    borrower->next = thread->lending->borrowers;
    thread->lending->borrowers = borrower;
    /* Picked now, so that the call runs even if the wait ends before the spare wakes. */
    borrower->first = assign_call(borrower, waiter);
    pthread_mutex_unlock(&thread->slot.lock);
    thread->lending->has_lent = true;
    async__event_raise(&borrower->event, LOAN_GRANTED);
}

/* Needs the wait slot. Calls that meet at a countdown can end only once they have all started. */
static int64_t relend_delay(const struct lending *lending)
{
    size_t count = count_borrowers(lending);
    return count                ? back_off(FIRST_RELEND_DELAY, count - 1, LAST_RELEND_DELAY)
           : lending->borrowers ? MEETING_DELAY
                                : 0;
}

/* For a loan to a call that the waiter may not need, which could well end up as more surplus. */
static int64_t guess_delay(const async_executor *pool)
{
    unsigned times = LOAD_RELAXED(&pool->surplus) / (LOAD_RELAXED(&pool->places) + 1);
    return times ? back_off(FIRST_RELEND_DELAY, times - 1, LAST_RELEND_DELAY) : 0;
}

/*
 * Needs the wait slot. Adds up the time for which the place has been tied up, so that many short
 * waits count as one long one.
 */
static void note_tied_up(struct lending *lending, bool tied_up)
{
    int64_t now = tied_up || lending->tied_up_since ? clock_now() : 0;
    if (lending->tied_up_since)
        lending->tied_up_for += now - lending->tied_up_since;
    lending->tied_up_since = tied_up ? now : 0;
}

enum place_state async__lend(struct waiter *waiter, bool desperate, int64_t *again_at)
{
    struct executor_thread *thread = async__self.thread;
    struct lending *lending = thread->lending;
    async_executor *pool = waiter->pool;
    if (waiter->room == pool && clock_now() - waiter->start >= LOCK_PATIENCE)
        notice_borrower_on_lock(thread);
    pthread_mutex_lock(&thread->slot.lock);
    bool in_use = place_is_in_use(lending, waiter, NULL);
    struct pick wanted = in_use ? (struct pick){0} : pick_call(lending, waiter, false);
    int64_t delay = wanted.task
                        ? clock_later(relend_delay(lending),
                                      wanted.dequeued && !waiter->room ? guess_delay(pool) : 0)
                        : 0;
    note_tied_up(lending, delay > 0);
    int64_t left = delay - lending->tied_up_for;
    *again_at = left > 0 ? clock_add(lending->tied_up_since, left) : NEVER;
    pthread_mutex_unlock(&thread->slot.lock);

    if (!wanted.task)
        return in_use ? PLACE_IN_USE : PLACE_UNWANTED;
    if (left > 0)
        return PLACE_TIED_UP;
    if (pool->kind->has_idle_thread(pool))
        return PLACE_WANTED;
    struct executor_thread *spare = pool->kind->reserve_spare(pool);
    if (spare) {
        grant(thread, waiter, spare->lending);
        return PLACE_IN_USE;
    }
    if (!waiter->room && desperate && every_thread_waits(pool, false))
        fail_for_want_of_a_thread(thread, waiter);
    return PLACE_LACKS_THREAD;
}

void async__lend_no_more(struct executor_thread *thread)
{
    async__loan_set_use(thread, USE_RUNNING);
    if (!thread->lending->has_lent)
        return;
    pthread_mutex_lock(&thread->slot.lock);
    note_tied_up(thread->lending, false);
    for (struct lending *borrower = thread->lending->borrowers; borrower; borrower = borrower->next)
        set_surplus(borrower, borrower->guessed);
    pthread_mutex_unlock(&thread->slot.lock);
}

/* Needs the lender's wait slot. */
static void wake_lender(const struct executor_thread *lender)
{
    if (lender->slot.waiter)
        async__event_raise(&lender->slot.waiter->sleeper.event, SLEEPER_LOOK_AGAIN);
    async__event_raise(&lender->lending->event, LOAN_CHANGED);
}

void async__loan_set_use(struct executor_thread *thread, enum use use)
{
    struct lending *borrower = thread->lending;
    struct executor_thread *lender = borrower->lender;
    if (!lender || borrower->use == use)
        return;
    pthread_mutex_lock(&lender->slot.lock);
    borrower->use = use;
    wake_lender(lender);
    pthread_mutex_unlock(&lender->slot.lock);
}

static struct pick next_call_or_return(struct lending *borrower, bool willing)
{
    struct executor_thread *lender = borrower->lender;
    struct pick pick = {0};
    pthread_mutex_lock(&lender->slot.lock);
    set_surplus(borrower, false);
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

/* What a thread whose own call has ended finds of its borrowers. */
struct survey {
    bool any, all_stalled;
    int64_t patience; /* with a queue that stands still, before it runs an older call */
};

static struct survey survey_borrowers(struct executor_thread *thread, uint64_t head)
{
    struct lending *lending = thread->lending;
    bool any_overtook = ranked_size(&thread->executor->queue.ranked) > 0, all_doubtful = true;
    pthread_mutex_lock(&thread->slot.lock);
    struct survey survey = {.any = lending->borrowers != NULL, .all_stalled = true};
    for (struct lending *borrower = lending->borrowers; borrower; borrower = borrower->next) {
        borrower->left_behind = true;
        survey.all_stalled &= borrower->use != USE_RUNNING;
        all_doubtful &= borrower->use != USE_RUNNING || borrower->guessed;
        any_overtook |= head < borrower->overtaken;
    }
    survey.patience =
        !any_overtook || !all_doubtful
            ? NEVER
            : clock_add(relend_delay(lending), survey.all_stalled ? 0 : GUESS_PATIENCE);
    async__event_clear(&lending->event, LOAN_CHANGED);
    pthread_mutex_unlock(&thread->slot.lock);
    return survey;
}

static bool await_borrowers(struct executor_thread *thread, bool may_go_on)
{
    struct fifo *fifo = &thread->executor->queue.fifo;
    struct event *event = &thread->lending->event;
    for (;;) {
        uint64_t head = fifo_head(fifo);
        struct survey survey = survey_borrowers(thread, head);
        thread->lending->has_lent = survey.any;
        if (!survey.any)
            return true;
        async__loan_set_use(thread, survey.all_stalled ? USE_STALLED : USE_RUNNING);
        if (!event_spin(event, SPIN_FOR_PROGRESS) &&
            !async__event_wait(event, may_go_on ? clock_after(survey.patience) : NEVER) &&
            head == fifo_head(fifo))
            return false;
    }
}

bool async__await_borrowers(struct executor_thread *thread, bool may_go_on)
{
    atomic_store(&thread->awaits_borrowers, true);
    bool returned = await_borrowers(thread, may_go_on);
    atomic_store(&thread->awaits_borrowers, false);
    return returned;
}

bool async__place_is_taken(struct executor_thread *thread)
{
    pthread_mutex_lock(&thread->slot.lock);
    const struct lending *borrower = thread->lending->borrowers;
    while (borrower && !LOAD_RELAXED(&borrower->thread->running))
        borrower = borrower->next;
    pthread_mutex_unlock(&thread->slot.lock);
    return borrower != NULL;
}
