#include "record/timing.h"

#include "os/clock.h"
#include "os/machine.h"

#include <stdlib.h>

/* Sixteen buckets to each doubling, so a percentile is at most about 6% too high. */
enum {
    FINE_BITS = 4,
    FINE = 1 << FINE_BITS,
    BUCKETS = (64 - FINE_BITS) * FINE
};
/*
 * The longest time in each of the last few minutes is kept in one word, below the minute's number.
 */
enum {
    RECENT_MINUTES = 3,
    TIME_BITS = 47
};
#define LONGEST_RECENT ((UINT64_C(1) << TIME_BITS) - 1)

struct histogram {
    _Atomic int64_t total, max;
    _Atomic uint64_t recent[RECENT_MINUTES];
    _Atomic uint64_t counts[BUCKETS];
};

struct timed {
    const struct async_function *function;
    struct timed *next;
    struct histogram queue_wait, run_time;
};

static _Atomic(struct timed *) all_timed;

static size_t bucket_of(uint64_t time)
{
    if (time < FINE)
        return (size_t)time;
    unsigned shift = 63U - FINE_BITS - (unsigned)__builtin_clzll(time);
    return (size_t)shift * FINE + (size_t)(time >> shift);
}

static int64_t top_of(size_t bucket)
{
    if (bucket < FINE)
        return (int64_t)bucket;
    size_t shift = bucket / FINE - 1;
    return (int64_t)(((uint64_t)(bucket - shift * FINE + 1) << shift) - 1);
}

static uint64_t minute_of(int64_t time)
{
    return (uint64_t)(time / (60 * SECOND));
}

static bool is_from(uint64_t word, uint64_t minute)
{
    return (word & ~LONGEST_RECENT) == minute << TIME_BITS;
}

static void record_recent(struct histogram *histogram, uint64_t time, uint64_t minute)
{
    _Atomic uint64_t *slot = &histogram->recent[minute % RECENT_MINUTES];
    uint64_t word = minute << TIME_BITS | (time < LONGEST_RECENT ? time : LONGEST_RECENT);
    uint64_t old = atomic_load(slot);
    while ((!is_from(old, minute) || word > old) &&
           !atomic_compare_exchange_weak(slot, &old, word)) {
    }
}

static int64_t recent_max(struct histogram *histogram)
{
    uint64_t now = minute_of(clock_now()), max = 0;
    for (uint64_t age = 0; age < RECENT_MINUTES && age <= now; age++) {
        uint64_t word = atomic_load(&histogram->recent[(now - age) % RECENT_MINUTES]);
        if (is_from(word, now - age) && (word & LONGEST_RECENT) > max)
            max = word & LONGEST_RECENT;
    }
    return (int64_t)max;
}

static void record(struct histogram *histogram, int64_t time, int64_t now)
{
    time = time > 0 ? time : 0;
    record_recent(histogram, (uint64_t)time, minute_of(now));
    int64_t max = atomic_load(&histogram->max);
    while (time > max && !atomic_compare_exchange_weak(&histogram->max, &max, time)) {
    }
    atomic_fetch_add(&histogram->total, time);
    atomic_fetch_add(&histogram->counts[bucket_of((uint64_t)time)], 1);
}

static struct timed *timed_of(struct async_function *function)
{
    void *existing = __atomic_load_n(&function->bound.timing, __ATOMIC_SEQ_CST);
    struct timed *timed = existing ? NULL : calloc(1, sizeof *timed);
    if (!timed)
        return existing;
    timed->function = function;
    if (!__atomic_compare_exchange_n(&function->bound.timing, &existing, timed, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
        free(timed);
        return existing;
    }
    timed->next = atomic_load(&all_timed);
    while (!atomic_compare_exchange_weak(&all_timed, &timed->next, timed)) {
    }
    return timed;
}

void async__timing_add(struct async_function *function, int64_t submitted, int64_t start,
                       int64_t end)
{
    struct timed *timed = timed_of(function);
    if (timed) {
        record(&timed->queue_wait, start - submitted, end);
        record(&timed->run_time, end - start, end);
    }
}

static uint64_t count_of(struct histogram *histogram)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        count += LOAD_RELAXED(&histogram->counts[bucket]);
    return count;
}

static async_duration percentile(struct histogram *histogram, uint64_t count, unsigned percent)
{
    uint64_t rank = (count * percent + 99) / 100, seen = 0;
    size_t bucket = 0;
    while (bucket < BUCKETS - 1 && (seen += LOAD_RELAXED(&histogram->counts[bucket])) < rank)
        bucket++;
    int64_t max = atomic_load(&histogram->max);
    return (async_duration){top_of(bucket) < max ? top_of(bucket) : max};
}

static struct async_percentiles summarise(struct histogram *histogram)
{
    uint64_t count = count_of(histogram);
    struct async_percentiles summary;
    summary.p50 = percentile(histogram, count, 50);
    summary.p90 = percentile(histogram, count, 90);
    summary.p99 = percentile(histogram, count, 99);
    summary.max.ns = atomic_load(&histogram->max);
    summary.total.ns = atomic_load(&histogram->total);
    summary.recent_max.ns = recent_max(histogram);
    return summary;
}

size_t async_timings(struct async_timing *timings, size_t capacity)
{
    size_t count = 0;
    for (struct timed *timed = atomic_load(&all_timed); timed; timed = timed->next, count++)
        if (count < capacity)
            timings[count] = (struct async_timing){
                timed->function->name, timed->function->executor, count_of(&timed->run_time),
                summarise(&timed->queue_wait), summarise(&timed->run_time)};
    return count;
}
