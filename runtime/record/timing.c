#include "record/timing.h"

#include "os/machine.h"

#include <stdlib.h>

/* Sixteen buckets to each doubling, so a percentile is at most about 6% too high. */
enum {
    FINE_BITS = 4,
    FINE = 1 << FINE_BITS,
    BUCKETS = (64 - FINE_BITS) * FINE
};

struct histogram {
    _Atomic int64_t total, max;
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
        return time;
    unsigned shift = 63U - FINE_BITS - (unsigned)__builtin_clzll(time);
    return (size_t)shift * FINE + (time >> shift);
}

static int64_t top_of(size_t bucket)
{
    if (bucket < FINE)
        return (int64_t)bucket;
    size_t shift = bucket / FINE - 1;
    return (int64_t)(((uint64_t)(bucket - shift * FINE + 1) << shift) - 1);
}

static void record(struct histogram *histogram, int64_t time)
{
    time = time > 0 ? time : 0;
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

void async__timing_add(struct async_function *function, int64_t queue_wait, int64_t run_time)
{
    struct timed *timed = timed_of(function);
    if (timed) {
        record(&timed->queue_wait, queue_wait);
        record(&timed->run_time, run_time);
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
