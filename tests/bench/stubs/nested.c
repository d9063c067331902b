#include "nested.impl.h"

#include "../native/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STRIPES = 64
};

/*
 * Spare threads come and go without limit, so these bodies cannot use the tally, which keeps a
 * record for every thread. Threads take the stripes in turn and may share one.
 */
static struct stripe {
    _Alignas(128) atomic_long sum;
} stripes[STRIPES];
static _Thread_local struct stripe *own;
static atomic_long threads_seen, threads_alive, largest_threads;
static pthread_key_t thread_end;

static void forget_thread(void *unused)
{
    (void)unused;
    threads_alive--;
}

static void create_key(void)
{
    expect("pthread_key_create's error", pthread_key_create(&thread_end, forget_thread), 0);
}

static void meet_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    own = &stripes[threads_seen++ % STRIPES];
    expect("pthread_setspecific's error", pthread_setspecific(thread_end, own), 0);
    long alive = ++threads_alive, largest = largest_threads;
    while (largest < alive && !atomic_compare_exchange_weak(&largest_threads, &largest, alive))
        continue;
}

static void add(long value)
{
    if (!own)
        meet_thread();
    own->sum += value;
}

long nested_sum(void)
{
    long sum = 0;
    for (size_t i = 0; i < STRIPES; i++)
        sum += stripes[i].sum;
    return sum;
}

long nested_largest_threads(void)
{
    return largest_threads;
}

void crawl(long node, long nodes)
{
    add(node + 1);
    for (long child = 2 * node + 1; child <= 2 * node + 2 && child < nodes; child++)
        async_release(crawl_async(child, nodes));
}

void sit_in_read(void *barrier, int descriptor)
{
    char byte;
    pthread_barrier_wait(barrier);
    expect("the number of bytes read", read(descriptor, &byte, 1), 1);
}

void piece(long number)
{
    add(number + 1);
}

void counted_piece(long number, ASYNC_FUTURE(void) countdown)
{
    add(number + 1);
    async_count_down(countdown);
    async_release(countdown);
}

void scatter_with_all(void *barrier, long first, long count)
{
    ASYNC_FUTURE(void) *pieces = allocate(count, sizeof(ASYNC_FUTURE(void)));
    pthread_barrier_wait(barrier);
    for (long i = 0; i < count; i++)
        pieces[i] = piece_async(first + i);
    expect("async_all's error", async_take(async_all(pieces, (size_t)count), NULL), 0);
    free(pieces);
}

void scatter_with_countdown(void *barrier, long first, long count)
{
    ASYNC_FUTURE(void) countdown = async_countdown((size_t)count);
    pthread_barrier_wait(barrier);
    for (long i = 0; i < count; i++)
        async_release(counted_piece_async(first + i, async_retain(countdown)));
    expect("the countdown's error", async_take(countdown, NULL), 0);
}

long pool_fib(int n)
{
    add(1);
    if (n < 2)
        return n;
    ASYNC_FUTURE(long) left = pool_fib_async(n - 1);
    ASYNC_FUTURE(long) right = pool_fib_async(n - 2);
    long first = 0, second = 0;
    expect("pool_fib's error", async_take(left, &first), 0);
    expect("pool_fib's error", async_take(right, &second), 0);
    return first + second;
}
