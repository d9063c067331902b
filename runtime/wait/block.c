/*
 * A waiter looks when it first blocks, whenever a descendant or a borrower wakes it, and at growing
 * intervals. The wake-ups make the usual cases quick. The timer is for the changes that
 * nobody reports, such as a stage that some other thread made falling due.
 */
#include "wait/block.h"

#include "executor/run.h"
#include "wait/lend.h"
#include "wait/show.h"
#include "wait/stall.h"

#define FIRST_INTERVAL (200 * MICROSECOND)
#define FIRST_INTERVAL_IF_NONE_QUEUED (4 * MILLISECOND)
#define LAST_INTERVAL (512 * MILLISECOND)
#define IDLE_INTERVAL (2 * SECOND) /* when a look could find nothing but a stall */
enum {
    QUICK_STEPS = 128,
    BRISK_CALLS = 256
};

struct blocking {
    struct waiter *waiter;
    struct showing showing;
    struct needs needs[2]; /* the current ones, and room for the next search */
    size_t *steps;         /* that a long search may take */
    uint64_t head;         /* of the pool's FIFO at the last timed look */
    int64_t quiet_since;   /* the intervals grow from here */
    int64_t next_look, relend_at;
    enum place_state place;
};

static bool has_calls_left(const struct needs *needs)
{
    return needs &&
           (needs->next_queued < needs->queued.count || needs->next_later < needs->later.count);
}

static void lock_needs(const struct waiter *waiter)
{
    if (waiter->pool)
        pthread_mutex_lock(&async__self.thread->slot.lock);
}

static void unlock_needs(const struct waiter *waiter)
{
    if (waiter->pool)
        pthread_mutex_unlock(&async__self.thread->slot.lock);
}

/*
 * A search is short at first, so that a wait costs the same however many inputs it has. It gets
 * longer as time passes, or as the borrower uses up what it found.
 */
static size_t steps_for_search(struct blocking *blocking, bool timed)
{
    struct waiter *waiter = blocking->waiter;
    lock_needs(waiter);
    bool used_up = waiter->call_taken && !has_calls_left(waiter->needs);
    waiter->call_taken = false;
    unlock_needs(waiter);
    if (!timed && !used_up)
        return QUICK_STEPS;
    if (*blocking->steps < QUICK_STEPS)
        *blocking->steps = QUICK_STEPS;
    return *blocking->steps;
}

/*
 * Makes `found` the needs that the borrowers see, unless the search was cut short with no queued
 * call and the old needs still have some. Returns whichever of the two is now unused, or NULL.
 */
static struct needs *publish(struct waiter *waiter, struct needs *found)
{
    lock_needs(waiter);
    struct needs *unused = found, *old = waiter->needs;
    if (found->complete || found->queued.count || !has_calls_left(old)) {
        found->promise |= !found->complete && old && old->promise;
        waiter->needs = found;
        unused = old;
    }
    unlock_needs(waiter);
    atomic_store(&waiter->awaits_promise, waiter->needs->promise);
    return unused;
}

static void lend_place(struct blocking *blocking, bool timed, int64_t now)
{
    struct waiter *waiter = blocking->waiter;
    bool wants_calls =
        waiter->needs->promise || waiter->needs->scope || waiter->room == waiter->pool;
    async__listen(&blocking->showing, NEWS_OF_CHANGE | (wants_calls ? NEWS_OF_CALL : 0));
    enum place_state place = async__lend(waiter, timed, &blocking->relend_at);
    if (place == PLACE_IN_USE)
        async__listen(&blocking->showing, 0);
    if (place == PLACE_IN_USE && blocking->place != PLACE_IN_USE)
        blocking->quiet_since = now;
    blocking->place = place;
    atomic_store(&waiter->place_is_tied_up, place == PLACE_TIED_UP);

    bool stalled = (place == PLACE_UNWANTED || place == PLACE_TIED_UP) &&
                   (waiter->needs->promise || waiter->needs->room);
    enum use use =
        waiter->needs->countdown && !async__has_descendants() ? USE_MEETING : USE_STALLED;
    async__loan_set_use(async__self.thread,
                        stalled && now - waiter->start >= FIRST_INTERVAL ? use : USE_RUNNING);
}

static bool must_overflow(const struct blocking *blocking)
{
    const struct waiter *waiter = blocking->waiter;
    return blocking->place == PLACE_TIED_UP || blocking->place == PLACE_LACKS_THREAD ||
           (waiter->room == waiter->pool && blocking->place == PLACE_UNWANTED &&
            !waiter->time_makes_room);
}

/*
 * Whether the workers will soon reach every queued call, at their pace since the last timed look.
 */
static bool queue_is_brisk(const struct blocking *blocking, uint64_t head)
{
    const struct waiter *waiter = blocking->waiter;
    if (waiter->room || head == UINT64_MAX || blocking->head == UINT64_MAX)
        return false;
    uint64_t served = head - blocking->head;
    return served >= BRISK_CALLS && 4 * served >= async__queue_entries(&waiter->pool->queue);
}

static bool is_plain_promise(const async_future *future)
{
    return future && future->traits & IS_PROMISE && !((const struct promise *)future)->behind;
}

static void plan_next_look(struct blocking *blocking, bool queued, int64_t began)
{
    int64_t now = clock_now();
    bool idle = !queued && is_plain_promise(blocking->waiter->sleeper.link.input) &&
                !async__has_descendants();
    int64_t interval = clock_later(
        clock_earlier(3 * (now - blocking->quiet_since), idle ? IDLE_INTERVAL : LAST_INTERVAL),
        queued ? FIRST_INTERVAL : FIRST_INTERVAL_IF_NONE_QUEUED);
    /* However large the search, it takes at most a tenth of the time. */
    interval = clock_later(interval, clock_earlier(10 * (now - began), 4 * LAST_INTERVAL));
    if (blocking->next_look <= now || now + interval < blocking->next_look)
        blocking->next_look = now + interval;
}

/* Consumes a reference. */
static void run_observer(async_future *observer)
{
    if (async__claim_in_queue(observer, STARTED))
        async__task_run(observer);
    future_drop_reference(observer);
}

static enum wait_end look(struct blocking *blocking, bool timed)
{
    struct waiter *waiter = blocking->waiter;
    async_executor *pool = waiter->pool;
    int64_t now = clock_now();
    async__listen(&blocking->showing, NEWS_OF_CHANGE);
    bool due_links = has_due_links();
    /* A durable executor may have any number of calls queued in its store. */
    bool queued =
        waiter->room || (pool && (pool->is_durable || async__queue_entries(&pool->queue)));
    struct needs *found = &blocking->needs[waiter->needs == &blocking->needs[0]];
    size_t steps = due_links ? SIZE_MAX : steps_for_search(blocking, timed);
    waiter->checks_for_stall = timed && async__stall_check_is_due(now);
    bool seeks_held = timed && pool && atomic_load(&pool->queue.held) && waiter->ancestor.thread &&
                      fifo_head(&pool->queue.fifo) == blocking->head;
    async__search(waiter, found, steps,
                  (seeks_held ? SEARCH_HELD_DESCENDANTS : 0) |
                      (timed && (queued || due_links) ? SEARCH_OTHER_POOLS : 0) |
                      (due_links ? SEARCH_MARKS_NEEDED : 0));
    if (forked_since(blocking->showing.generation))
        return WAIT_GOES_ON;
    if (!found->complete && steps < SIZE_MAX / 4 && steps >= *blocking->steps)
        *blocking->steps = 4 * steps;
    /* Another thread's descendants could be anywhere in the queue, so search only one that stands
     * still. */
    uint64_t head = timed && pool ? fifo_head(&pool->queue.fifo) : UINT64_MAX;
    if (!found->others_need_room && (!timed || head != blocking->head))
        found->other_count = 0;
    atomic_store(&waiter->seeks_descendants, waiter->ancestor.thread && async__has_descendants() &&
                                                 !queue_is_brisk(blocking, head));
    if (timed)
        blocking->head = head;
    if (waiter->checks_for_stall)
        async__check_for_stall(waiter, found);

    enum wait_end end = WAIT_GOES_ON;
    if (found->deadlocked)
        end = WAIT_DEADLOCKED;
    else if (waiter->room && found->cycle &&
             (found->cycle_cannot_lend || !async__is_flooding(waiter)))
        end = WAIT_OVERFLOWS;
    async_future *observer = found->observer;
    found->observer = NULL;
    struct needs *unused = publish(waiter, found);
    if (pool && !end)
        lend_place(blocking, timed, now);
    if (pool && !end && waiter->room && must_overflow(blocking))
        end = WAIT_OVERFLOWS;
    plan_next_look(blocking, queued, now);

    if (unused)
        async__needs_release(unused);
    if (observer)
        run_observer(observer);
    if ((due_links && async__fire_needed_links()) || observer) {
        async__event_raise(&waiter->sleeper.event, SLEEPER_LOOK_AGAIN);
        return WAIT_GOES_ON;
    }
    return end;
}

static enum wait_end look_and_sleep(struct blocking *blocking, int64_t until)
{
    struct waiter *waiter = blocking->waiter;
    struct event *event = &waiter->sleeper.event;
    int64_t began = clock_now();
    bool timed = began - waiter->start >= FIRST_INTERVAL || began >= blocking->next_look;
    for (bool first = true;; first = false) {
        enum place_state before = blocking->place;
        async__event_clear(event, SLEEPER_LOOK_AGAIN);
        enum wait_end end = look(blocking, timed);
        if (end || forked_since(blocking->showing.generation))
            return end;
        if (first)
            async__announce_wait(waiter);
        /* A call that has just been handed to a spare is often over in microseconds. */
        if (blocking->place == PLACE_IN_USE && before != PLACE_IN_USE)
            event_spin(event, SPIN_FOR_PROGRESS);
        int64_t next = clock_earlier(blocking->next_look, blocking->relend_at);
        uint32_t bits = async__event_wait(event, clock_earlier(until, next));
        int64_t now = clock_now();
        if (bits & SLEEPER_WOKEN)
            return WAIT_WOKEN;
        /* A wait that has no time at all still fires the whole of what it needs. */
        if (now >= until && !(bits && has_due_links()))
            return WAIT_GOES_ON;
        timed = now >= next;
    }
}

/*
 * For a thread outside any call or loop. No call can be waiting for it, so it only has to notice a
 * stall.
 */
static OUT_OF_LINE enum wait_end only_sleep(struct waiter *waiter, int64_t until)
{
    bool can_stall = !is_plain_promise(waiter->sleeper.link.input);
    while (!async__event_wait(&waiter->sleeper.event,
                              can_stall ? clock_earlier(until, clock_after(SECOND)) : until)) {
        int64_t now = clock_now();
        waiter->checks_for_stall = can_stall && async__stall_check_is_due(now);
        if (waiter->checks_for_stall) {
            struct needs needs;
            async__search(waiter, &needs, now >= until ? QUICK_STEPS : STALL_SEARCH_STEPS, 0);
            async__check_for_stall(waiter, &needs);
            async__needs_release(&needs);
        }
        if (now >= until)
            return WAIT_GOES_ON;
    }
    return WAIT_WOKEN;
}

enum wait_end async__block(struct waiter *waiter, int64_t until)
{
    if (!is_inside_runtime() && !async__self.loop_thread)
        return only_sleep(waiter, until);

    /* A loop of short waits must get as far as one long wait would, so each carries on from the
     * last. */
    struct lending *lending = async__self.thread ? async__self.thread->lending : NULL;
    size_t steps = 0;
    struct blocking blocking = {.waiter = waiter,
                                .steps = lending ? &lending->search_steps : &steps,
                                .next_look =
                                    lending && lending->look_due ? lending->look_due : NEVER,
                                .head = UINT64_MAX,
                                .quiet_since = waiter->start,
                                .relend_at = NEVER,
                                .place = PLACE_UNWANTED};
    /* What settles on this thread meanwhile must fire now, and not when the wait is over. */
    bool deferring = async__self.deferring;
    async__self.deferring = false;
    async__show(&blocking.showing, waiter);
    enum wait_end end = look_and_sleep(&blocking, until);
    if (forked_since(blocking.showing.generation))
        return WAIT_WOKEN; /* user code forked, and in the child the wait is over */
    async__hide(&blocking.showing);
    if (lending)
        lending->look_due = end == WAIT_GOES_ON ? blocking.next_look : 0;
    if (waiter->pool)
        async__lend_no_more(async__self.thread);
    if (waiter->needs)
        async__needs_release(waiter->needs);
    waiter->needs = NULL;
    async__self.deferring = deferring;
    return end;
}

bool async__prompt_waiters(async_executor *executor)
{
    bool any = false;
    pthread_mutex_lock(&executor->lock);
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next) {
        pthread_mutex_lock(&thread->slot.lock);
        if (thread->slot.waiter)
            async__event_raise(&thread->slot.waiter->sleeper.event, SLEEPER_LOOK_AGAIN);
        any |= thread->slot.waiter != NULL;
        pthread_mutex_unlock(&thread->slot.lock);
    }
    pthread_mutex_unlock(&executor->lock);
    return any;
}
