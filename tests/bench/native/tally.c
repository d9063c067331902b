#include "tally.h"

#include "system.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MAX_THREADS = 4096,
    POLL_NS = 20000
};

/* Only its thread writes a record while bodies run. Two lines, as some CPUs fetch them in pairs. */
struct record {
    _Alignas(128) atomic_long calls;
    long sum;
};

static struct record records[MAX_THREADS];
static atomic_int record_count;
static _Thread_local struct record *own;
static _Thread_local bool forbidden;

__attribute__((cold, noinline)) static void enrol(void)
{
    if (forbidden)
        die("a body ran on its caller");
    int index = atomic_fetch_add(&record_count, 1);
    if (index >= MAX_THREADS)
        die("bodies ran on more than %d threads", MAX_THREADS);
    own = &records[index];
}

void tally(long value)
{
    if (!own)
        enrol();
    own->sum += value;
    /* Publishes the sum to the load in calls_so_far. */
    long calls = atomic_load_explicit(&own->calls, memory_order_relaxed);
    atomic_store_explicit(&own->calls, calls + 1, memory_order_release);
}

void tally_forbid(void)
{
    forbidden = true;
}

static long calls_so_far(void)
{
    long calls = 0;
    for (int i = 0; i < record_count; i++)
        calls += records[i].calls;
    return calls;
}

void tally_await(long calls)
{
    while (calls_so_far() < calls)
        sleep_ns(POLL_NS);
}

void tally_check(long calls, long sum, long most_threads)
{
    expect("the number of bodies run", calls_so_far(), calls);
    long threads = 0;
    long found = 0;
    for (int i = 0; i < record_count; i++) {
        threads += records[i].calls > 0;
        found += records[i].sum;
        records[i].sum = 0;
        records[i].calls = 0;
    }
    expect("the sum of the bodies' arguments", found, sum);
    if (threads > most_threads)
        die("bodies ran on %ld threads, with %ld workers", threads, most_threads);
}
