#include "time/timer.h"

#include "os/heap.h"
#include "os/starter.h"

enum {
    STACK_SIZE = 1024 * 1024
};

enum clock {
    ON_TIMELINE,
    ON_MONOTONIC_CLOCK,
    CLOCKS
};

#define NO_TIMERS                                                 \
    {                                                             \
        .heaps = { {.tells_place = true}, {.tells_place = true} } \
    }

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct timers {
    struct heap heaps[CLOCKS];
    int64_t asleep_until; /* 0 while the thread is awake */
    bool running, expiring, closed, paused, orphaned;
    struct departed departed;
} timers = NO_TIMERS;
static struct event alarm_bell;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;

static enum clock clock_of(const struct timer *timer)
{
    return timer->kind->ignores_test_clock ? ON_MONOTONIC_CLOCK : ON_TIMELINE;
}

static bool any_armed(void)
{
    return timers.heaps[ON_TIMELINE].count || timers.heaps[ON_MONOTONIC_CLOCK].count;
}

/* When the first timer of that clock is due, on the monotonic clock. */
static int64_t first_due(enum clock clock)
{
    int64_t deadline = heap_first_rank(&timers.heaps[clock]);
    return clock == ON_TIMELINE ? async__timeline_to_clock(deadline) : deadline;
}

static void wake_thread(void)
{
    timers.asleep_until = 0;
    async__event_raise(&alarm_bell, 1);
}

static void remove_timer(struct timer *timer)
{
    async__heap_remove(&timers.heaps[clock_of(timer)], timer->place);
    if (!any_armed() && timers.orphaned)
        wake_thread();
}

static void *keep_time(void *unused)
{
    (void)unused;
    async__thread_begin("async-timer", 0);
    pthread_mutex_lock(&lock);
    while (!timers.paused && (any_armed() || !(timers.closed || timers.orphaned))) {
        enum clock clock = first_due(ON_TIMELINE) < first_due(ON_MONOTONIC_CLOCK)
                               ? ON_TIMELINE
                               : ON_MONOTONIC_CLOCK;
        int64_t deadline = first_due(clock);
        if (deadline <= clock_now()) {
            struct timer *timer = timers.heaps[clock].entries[1].item;
            void (*expire)(struct timer * timer) = timer->kind->expire;
            remove_timer(timer);
            timers.expiring = true;
            pthread_mutex_unlock(&lock);
            expire(timer);
        } else {
            timers.asleep_until = deadline;
            async__event_clear(&alarm_bell, 1);
            pthread_mutex_unlock(&lock);
            async__event_wait(&alarm_bell, deadline);
        }
        pthread_mutex_lock(&lock);
        timers.asleep_until = 0;
        timers.expiring = false;
    }
    timers.running = false;
    struct departed before = async__thread_depart(&timers.departed);
    pthread_cond_broadcast(&ended);
    pthread_mutex_unlock(&lock);
    async__thread_join(before);
    return NULL;
}

static bool start_thread(void)
{
    if (!timers.running && !timers.paused)
        timers.running = async__thread_start(keep_time, NULL, STACK_SIZE) == 0;
    return timers.running || timers.paused;
}

int async__timer_arm(struct timer *timer)
{
    enum clock clock = clock_of(timer);
    pthread_mutex_lock(&lock);
    int code = timers.closed ? ASYNC_ESHUTDOWN : start_thread() ? 0 : ASYNC_ENOTHREAD;
    if (!code && !async__heap_add(&timers.heaps[clock], timer->deadline, timer))
        code = ASYNC_ENOMEM;
    if (!code && first_due(clock) < timers.asleep_until)
        wake_thread();
    pthread_mutex_unlock(&lock);
    return code;
}

bool async__timer_disarm(struct timer *timer)
{
    pthread_mutex_lock(&lock);
    bool armed = timer->place != 0;
    if (armed)
        remove_timer(timer);
    pthread_mutex_unlock(&lock);
    return armed;
}

size_t async__timers_revoke(bool (*chosen)(const struct timer *timer, const void *context),
                            const void *context, int code)
{
    struct timer *first = NULL;
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (const struct heap *heap = timers.heaps; heap < timers.heaps + CLOCKS; heap++) {
        for (size_t place = heap->count; place > 0; place--) {
            struct timer *timer = heap->entries[place].item;
            if (chosen(timer, context)) {
                timer->next = first;
                first = timer;
            }
        }
    }
    for (struct timer *timer = first; timer; timer = timer->next)
        remove_timer(timer);
    pthread_mutex_unlock(&lock);
    for (struct timer *timer = first, *next; timer; timer = next, count++) {
        next = timer->next;
        timer->kind->revoke(timer, code);
    }
    return count;
}

void async__timers_visit(void (*visit)(const struct timer *timer, void *context), void *context)
{
    pthread_mutex_lock(&lock);
    for (const struct heap *heap = timers.heaps; heap < timers.heaps + CLOCKS; heap++)
        for (size_t place = 1; place <= heap->count; place++)
            visit(heap->entries[place].item, context);
    pthread_mutex_unlock(&lock);
}

void async__timers_hasten(bool (*chosen)(const struct timer *timer))
{
    struct heap *heap = &timers.heaps[ON_TIMELINE];
    pthread_mutex_lock(&lock);
    for (size_t place = 1; chosen && place <= heap->count; place++)
        if (chosen(heap->entries[place].item))
            async__heap_promote(heap, place, 0);
    wake_thread();
    pthread_mutex_unlock(&lock);
}

int64_t async__timers_next(void)
{
    pthread_mutex_lock(&lock);
    int64_t next = timers.expiring ? 0 : heap_first_rank(&timers.heaps[ON_TIMELINE]);
    pthread_mutex_unlock(&lock);
    return next;
}

static bool every_timer(const struct timer *timer, const void *context)
{
    (void)timer;
    (void)context;
    return true;
}

static void join_thread(void)
{
    pthread_mutex_lock(&lock);
    wake_thread();
    while (timers.running)
        async__condition_wait(&ended, &lock, NEVER);
    struct departed departed = timers.departed;
    timers.departed.present = false;
    pthread_mutex_unlock(&lock);
    async__thread_join(departed);
}

void async__timers_set_closed(bool closed)
{
    pthread_mutex_lock(&lock);
    timers.closed = closed;
    pthread_mutex_unlock(&lock);
    if (!closed)
        return;
    async__timers_revoke(every_timer, NULL, ASYNC_ESHUTDOWN);
    join_thread();
}

void async__timers_set_paused(bool paused)
{
    pthread_mutex_lock(&lock);
    timers.paused = paused;
    bool stranded = any_armed() && !start_thread();
    pthread_mutex_unlock(&lock);
    if (paused)
        join_thread();
    else if (stranded)
        async__timers_revoke(every_timer, NULL, ASYNC_ENOTHREAD);
}

void async__timers_orphan(void)
{
    pthread_mutex_lock(&lock);
    timers.orphaned = true;
    wake_thread();
    pthread_mutex_unlock(&lock);
}

void async__timers_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&ended, NULL);
    timers = (struct timers)NO_TIMERS;
}
