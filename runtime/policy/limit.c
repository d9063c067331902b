#include "policy/limit.h"

#include "executor/ranked.h"
#include "os/fork.h"

/*
 * A held call starts a little late, since a thread has to wake. So that this does not lower the
 * rate, its start counts as this much earlier.
 */
#define WAKING_TIME (250 * MICROSECOND)

static _Atomic(struct limit *) limits;

static void expire(struct timer *timer);
static void revoke_timer(struct timer *timer, int code);

static void reset(struct limit *limit)
{
    static const struct timer_kind kind = {.expire = expire, .revoke = revoke_timer};
    pthread_mutex_init(&limit->lock, NULL);
    limit->line = (struct heap){.tells_place = true};
    limit->holders = NULL;
    limit->end_of_holders = &limit->holders;
    limit->holder_count = 0;
    limit->timer = (struct timer){.kind = &kind};
    limit->armed_for = 0;
}

void async__limit_set_up(struct limit *limit, enum policy_part part)
{
    reset(limit);
    limit->part = part;
    limit->next = atomic_load(&limits);
    atomic_store(&limits, limit);
}

/* When the next permit can be given: 0 for any time, and NEVER if one must come back first. */
static int64_t next_permit(const struct limit *limit)
{
    int64_t credit;
    if (limit->rate.burst && limit->holder_count >= limit->rate.burst)
        return NEVER;
    if (!limit->rate.interval ||
        __builtin_mul_overflow(limit->rate.interval, limit->rate.burst - 1 - limit->holder_count,
                               &credit))
        return 0;
    return clock_later(limit->next_start - credit, 0);
}

static bool has_permit(const struct limit *limit)
{
    int64_t time = next_permit(limit);
    return !time || (time != NEVER && time <= async__timeline_now());
}

static void give_permit(struct limit *limit, struct seat *seat)
{
    seat->next = NULL;
    seat->back = limit->end_of_holders;
    *seat->back = seat;
    limit->end_of_holders = &seat->next;
    limit->holder_count++;
}

static void take_permit_back(struct limit *limit, struct seat *seat)
{
    *seat->back = seat->next;
    *(seat->next ? &seat->next->back : &limit->end_of_holders) = seat->back;
    seat->back = NULL;
    limit->holder_count--;
}

static void refuse_line(struct limit *limit, int code, struct departure *departure)
{
    while (limit->line.count)
        release_from_line(departure, ((struct seat *)async__heap_remove(&limit->line, 1))->task,
                          code);
}

/* Returns 0, or why the timer could not be armed. */
static int update_timer(struct limit *limit)
{
    int64_t time = limit->line.count ? next_permit(limit) : NEVER;
    int64_t wanted = time == NEVER ? 0 : clock_later(time, 1);
    if (wanted == limit->armed_for)
        return 0;
    async__timer_disarm(&limit->timer);
    limit->timer.deadline = wanted;
    int code = wanted ? async__timer_arm(&limit->timer) : 0;
    limit->armed_for = code ? 0 : wanted;
    return code;
}

static void serve_line(struct limit *limit, struct departure *departure)
{
    while (limit->line.count && has_permit(limit)) {
        struct seat *seat = async__heap_remove(&limit->line, 1);
        give_permit(limit, seat);
        release_from_line(departure, seat->task, 0);
    }
    int code = update_timer(limit);
    if (code)
        refuse_line(limit, code, departure);
    departure->left_vacancy |= !limit->line.count;
}

void async__release_apart(struct departure *departure)
{
    for (struct link *link; (link = firing_take(&departure->released));) {
        governed_of(link->input)->refusal = link->code;
        async__governor->submit(link->input, BY_TIMER);
    }
}

/* With a `code`, the timer was taken away and nothing would serve the line. */
static void revoke_timer(struct timer *timer, int code)
{
    struct limit *limit = CONTAINER_OF(timer, struct limit, timer);
    struct departure departure = {0};
    pthread_mutex_lock(&limit->lock);
    limit->armed_for = -1; /* it may have been armed again meanwhile */
    if (code)
        refuse_line(limit, code, &departure);
    serve_line(limit, &departure);
    pthread_mutex_unlock(&limit->lock);
    async__release_apart(&departure);
}

static void expire(struct timer *timer)
{
    revoke_timer(timer, 0);
}

void async__limit_retune(struct limit *limit, struct rate rate)
{
    struct departure departure = {0};
    pthread_mutex_lock(&limit->lock);
    if (limit->next_start)
        limit->next_start =
            clock_add(clock_later(limit->next_start - limit->rate.interval, 0), rate.interval);
    limit->rate = rate;
    serve_line(limit, &departure);
    pthread_mutex_unlock(&limit->lock);
    async__release_apart(&departure);
}

enum passage async__limit_enter(struct seat *seat, int64_t priority, bool may_wait)
{
    struct limit *limit = seat->limit;
    enum passage passage = JOINED_LINE;
    int code;
    pthread_mutex_lock(&limit->lock);
    /*
     * Time alone frees a rate's permit, and would wake no submitter. So one call can always wait.
     */
    may_wait = may_wait || (limit->rate.interval && !limit->line.count);
    if (!limit->line.count && has_permit(limit)) {
        give_permit(limit, seat);
        passage = PASSED;
    } else if (!may_wait) {
        passage = NEEDS_ROOM;
    } else if (!async__heap_add(&limit->line, rank_of(priority), seat)) {
        passage = NEEDS_MEMORY;
    } else if ((code = update_timer(limit))) {
        async__heap_remove(&limit->line, seat->place);
        passage = code == ASYNC_ENOMEM      ? NEEDS_MEMORY
                  : code == ASYNC_ENOTHREAD ? NEEDS_THREAD
                                            : TIMERS_CLOSED;
    }
    pthread_mutex_unlock(&limit->lock);
    return passage;
}

void async__limit_leave(struct seat *seat, bool starting, struct departure *departure)
{
    struct limit *limit = seat->limit;
    pthread_mutex_lock(&limit->lock);
    if (seat->place) {
        async__heap_remove(&limit->line, seat->place);
        departure->has_duty = true;
    } else if (seat->back) {
        take_permit_back(limit, seat);
    }
    if (starting && limit->rate.interval) {
        bool was_woken = governed_of(seat->task)->was_held && !async__timeline_is_frozen();
        int64_t start = async__timeline_now() - (was_woken ? WAKING_TIME : 0);
        limit->next_start = clock_add(clock_later(limit->next_start, start), limit->rate.interval);
    }
    serve_line(limit, departure);
    pthread_mutex_unlock(&limit->lock);
}

async_future *async__limit_holder(struct seat *seat, size_t index, bool *only)
{
    struct limit *limit = seat->limit;
    pthread_mutex_lock(&limit->lock);
    bool waits = seat->place || governed_of(seat->task)->lacks_room;
    const struct seat *holder = waits ? limit->holders : NULL;
    for (; holder && index; index--)
        holder = holder->next;
    async_future *task = holder ? future_retain(holder->task) : NULL;
    *only = waits && !index && next_permit(limit) == NEVER;
    pthread_mutex_unlock(&limit->lock);
    return task;
}

async_future *async__limit_oldest_waiting(struct limit *limit)
{
    struct heap *line = &limit->line;
    pthread_mutex_lock(&limit->lock);
    const struct seat *seat = line->count ? line->entries[1].item : NULL;
    if (seat && has_part(governed_of(seat->task), PART_PRIORITY))
        seat = line->entries[async__heap_lowest(line)].item;
    async_future *task = seat ? future_retain(seat->task) : NULL;
    pthread_mutex_unlock(&limit->lock);
    return task;
}

void async__limits_visit(held_visitor *visit, void *context)
{
    for (struct limit *limit = atomic_load(&limits); limit; limit = limit->next) {
        pthread_mutex_lock(&limit->lock);
        for (size_t place = 1; place <= limit->line.count; place++)
            visit(((struct seat *)limit->line.entries[place].item)->task, limit->part, context);
        pthread_mutex_unlock(&limit->lock);
    }
}

bool async__limits_await_time(void)
{
    bool any = false;
    for (struct limit *limit = atomic_load(&limits); limit && !any; limit = limit->next) {
        pthread_mutex_lock(&limit->lock);
        any = limit->armed_for != 0;
        pthread_mutex_unlock(&limit->lock);
    }
    return any;
}

void async__limits_forget_starts(void)
{
    for (struct limit *limit = atomic_load(&limits); limit; limit = limit->next) {
        pthread_mutex_lock(&limit->lock);
        limit->next_start = 0;
        pthread_mutex_unlock(&limit->lock);
    }
}

static void forget_calls(void)
{
    for (struct limit *limit = atomic_load(&limits); limit; limit = limit->next)
        reset(limit);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_calls);
}
