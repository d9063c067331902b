/*
 * Parking with mutexes and condition variables. A word's address chooses a bucket, which lists the
 * threads that sleep on its words. A thread compares the word and lists itself under the bucket's
 * lock. A waker changes the word and then takes that lock, so one of the two sees the other.
 * No other lock is taken under it.
 *
 * A signal handler may call exit while its thread is parked, and the drain then parks again. So no
 * condition variable is shared or signalled twice: that could wait for the interrupted sleeper. The
 * records are not on the stack, because a watchdog may jump out of a sleep and leave one listed.
 */
#include "os/posix/lot.h"

#include "os/condition.h"
#include "os/machine.h"
#include "os/native.h"

enum {
    BUCKET_BITS = 7,
    BUCKETS = 1 << BUCKET_BITS,
    MOST_NESTED = 2
};

struct parked {
    struct parked *next;
    const _Atomic uint32_t *word;
    int64_t deadline;
    int thread;
    pthread_cond_t woken;
};

static struct bucket {
    alignas(CACHE_LINE) pthread_mutex_t lock;
    struct parked *first;
} buckets[BUCKETS] = {[0 ... BUCKETS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};

static THREAD_LOCAL struct parked records[MOST_NESTED];
static THREAD_LOCAL atomic_uint records_in_use;

static struct bucket *lock_bucket(const _Atomic uint32_t *word)
{
    struct bucket *bucket =
        &buckets[(uint64_t)(uintptr_t)word * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS)];
    pthread_mutex_lock(&bucket->lock);
    return bucket;
}

static void unlist(struct bucket *bucket, const struct parked *parked)
{
    struct parked **place = &bucket->first;
    while (*place && *place != parked)
        place = &(*place)->next;
    if (*place)
        *place = parked->next;
}

static void park_as(struct parked *parked, uint32_t expected, void (*sleep)(int64_t deadline))
{
    struct bucket *bucket = lock_bucket(parked->word);
    if (atomic_load(parked->word) == expected) {
        parked->next = bucket->first;
        bucket->first = parked;
        if (sleep) {
            pthread_mutex_unlock(&bucket->lock);
            sleep(parked->deadline);
            pthread_mutex_lock(&bucket->lock);
        } else {
            async__condition_wait(&parked->woken, &bucket->lock, parked->deadline);
        }
        unlist(bucket, parked);
    }
    pthread_mutex_unlock(&bucket->lock);
}

void async__park_in(void (*sleep)(int64_t deadline), _Atomic uint32_t *word, uint32_t expected,
                    int64_t deadline)
{
    unsigned depth = atomic_fetch_add(&records_in_use, 1);
    /* With no record, or no memory for FreeBSD's condition variable, the caller has to poll. */
    if (depth < MOST_NESTED && async__condition_init(&records[depth].woken)) {
        struct parked *parked = &records[depth];
        parked->word = word;
        parked->deadline = deadline;
        parked->thread = async__thread_id();
        park_as(parked, expected, sleep);
        pthread_cond_destroy(&parked->woken);
    } else {
        clock_pause(MILLISECOND);
    }
    atomic_fetch_sub(&records_in_use, 1);
}

bool async__park(_Atomic uint32_t *word, uint32_t expected, int64_t deadline)
{
    async__park_in(NULL, word, expected, deadline);
    return deadline == NEVER || clock_now() < deadline;
}

void async__unpark(_Atomic uint32_t *word)
{
    struct bucket *bucket = lock_bucket(word);
    for (struct parked **place = &bucket->first, *parked; (parked = *place);) {
        if (parked->word == word) {
            *place = parked->next;
            pthread_cond_signal(&parked->woken);
        } else {
            place = &parked->next;
        }
    }
    pthread_mutex_unlock(&bucket->lock);
}

int64_t async__parked_until(int thread)
{
    int64_t deadline = 0;
    for (struct bucket *bucket = buckets; bucket < buckets + BUCKETS && !deadline; bucket++) {
        pthread_mutex_lock(&bucket->lock);
        for (const struct parked *parked = bucket->first; parked; parked = parked->next)
            if (parked->thread == thread)
                deadline = parked->deadline;
        pthread_mutex_unlock(&bucket->lock);
    }
    return deadline;
}

static void empty_buckets(void)
{
    for (struct bucket *bucket = buckets; bucket < buckets + BUCKETS; bucket++)
        *bucket = (struct bucket){.lock = PTHREAD_MUTEX_INITIALIZER};
}

/* No child has its parent's threads, even one that keeps the runtime's state. */
__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(NULL, NULL, empty_buckets);
}
