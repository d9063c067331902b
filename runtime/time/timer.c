#include "time/timer.h"

#include "os/starter.h"

#include <stdlib.h>

enum {
    LEAST_ROOM = 64,
    STACK_SIZE = 1024 * 1024
};

struct entry {
    int64_t deadline;
    uint64_t serial;
    struct timer *timer;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct timers {
    struct entry *heap; /* from index 1 */
    size_t count, room;
    uint64_t serial;
    int64_t asleep_until; /* 0 while the thread is awake */
    bool running, closed, paused, orphaned;
    struct departed departed;
} timers;
static struct event alarm_bell;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;

static bool precedes(struct entry a, struct entry b)
{
    return a.deadline != b.deadline ? a.deadline < b.deadline : a.serial < b.serial;
}

static void put(size_t place, struct entry entry)
{
    timers.heap[place] = entry;
    entry.timer->place = place;
}

/* Puts `entry` where it belongs, given a hole at `place`. */
static void sift(size_t place, struct entry entry)
{
    for (; place > 1 && precedes(entry, timers.heap[place / 2]); place /= 2)
        put(place, timers.heap[place / 2]);
    for (size_t child; (child = 2 * place) <= timers.count; place = child) {
        if (child < timers.count && precedes(timers.heap[child + 1], timers.heap[child]))
            child++;
        if (!precedes(timers.heap[child], entry))
            break;
        put(place, timers.heap[child]);
    }
    put(place, entry);
}

static bool resize(size_t room)
{
    struct entry *heap = realloc(timers.heap, room * sizeof *heap);
    if (heap) {
        timers.heap = heap;
        timers.room = room;
    }
    return heap != NULL;
}

static void wake_thread(void)
{
    timers.asleep_until = 0;
    async__event_raise(&alarm_bell, 1);
}

static void remove_timer(struct timer *timer)
{
    struct entry last = timers.heap[timers.count--];
    if (last.timer != timer)
        sift(timer->place, last);
    timer->place = 0;
    if (timers.room > LEAST_ROOM && timers.count < timers.room / 4)
        resize(timers.room / 2);
    if (!timers.count && timers.orphaned)
        wake_thread();
}

static void *keep_time(void *unused)
{
    (void)unused;
    async__thread_begin("async-timer", 0);
    pthread_mutex_lock(&lock);
    while (!timers.paused && (timers.count || !(timers.closed || timers.orphaned))) {
        int64_t deadline = timers.count ? timers.heap[1].deadline : NEVER;
        if (deadline <= clock_now()) {
            struct timer *timer = timers.heap[1].timer;
            remove_timer(timer);
            pthread_mutex_unlock(&lock);
            timer->kind->expire(timer);
        } else {
            timers.asleep_until = deadline;
            async__event_clear(&alarm_bell, 1);
            pthread_mutex_unlock(&lock);
            async__event_wait(&alarm_bell, deadline);
        }
        pthread_mutex_lock(&lock);
        timers.asleep_until = 0;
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

static int prepare(void)
{
    if (timers.closed)
        return ASYNC_ESHUTDOWN;
    if (timers.count + 1 >= timers.room && !resize(timers.room ? 2 * timers.room : LEAST_ROOM))
        return ASYNC_ENOMEM;
    return start_thread() ? 0 : ASYNC_ENOTHREAD;
}

int async__timer_arm(struct timer *timer)
{
    pthread_mutex_lock(&lock);
    int code = prepare();
    if (!code) {
        sift(++timers.count, (struct entry){timer->deadline, timers.serial++, timer});
        if (timer->deadline < timers.asleep_until)
            wake_thread();
    }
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
    for (size_t place = timers.count; place > 0; place--) {
        struct timer *timer = timers.heap[place].timer;
        if (chosen(timer, context)) {
            timer->next = first;
            first = timer;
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
    for (size_t place = 1; place <= timers.count; place++)
        visit(timers.heap[place].timer, context);
    pthread_mutex_unlock(&lock);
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
    bool stranded = timers.count && !start_thread();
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
    timers = (struct timers){0};
}
