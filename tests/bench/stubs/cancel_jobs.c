#include "cancel_jobs.h"

#include "../native/jobs.h"
#include "measured.async.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    OTHER_DESCRIPTORS = 64,
    SETTLE_NS = 100000000,
    WATCH_NS = 300000000
};

double job_void_members(const struct options *options)
{
    int64_t start = wall_ns();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    for (long i = 0; i < options->size; i++)
        note(i);
    expect("the scope's error", async_take(async_scope_close(scope), NULL), 0);
    double cost = ns_each(start, options->size);
    check_batch(options);
    return cost;
}

double job_future_members(const struct options *options)
{
    int64_t start = wall_ns();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    long sum = peer.fanout(options->size);
    expect("the scope's error", async_take(async_scope_close(scope), NULL), 0);
    double cost = ns_each(start, options->size);
    expect("the sum of the answers", sum, options->size * options->size);
    check_batch(options);
    return cost;
}

double job_cancelled_members(const struct options *options)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    ASYNC_FUTURE(void) held = hold_async(&barrier);
    pthread_barrier_wait(&barrier);

    int64_t start = wall_ns();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    for (long i = 0; i < options->size; i++)
        note(i);
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    async_cancel(closed);
    /* The worker is let go inside the timing, so that clearing the queue is counted too. */
    pthread_barrier_wait(&barrier);
    expect("the scope's error", async_take(closed, NULL), ASYNC_ECANCELLED);
    async_executor_await_idle(async_executor_find("default"), ASYNC_FOREVER);
    double cost = ns_each(start, options->size);

    expect("hold's error", async_take(held, NULL), 0);
    pthread_barrier_destroy(&barrier);
    tally_check(0, 0, 0);
    return cost;
}

static void allow_descriptors(long count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= (rlim_t)count)
        return;
    limit.rlim_cur = (rlim_t)count;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        die("cannot have %ld open files: raise the hard limit (ulimit -Hn)", count);
}

static double idle_micros_a_second(void)
{
    sleep_ns(SETTLE_NS);
    int64_t start = wall_ns(), before = other_threads_cpu_ns();
    sleep_ns(WATCH_NS);
    int64_t used = other_threads_cpu_ns() - before;
    return used > 0 ? 1e6 * (double)used / (double)(wall_ns() - start) : 0;
}

double job_descriptors(const struct options *options)
{
    allow_descriptors(options->size + OTHER_DESCRIPTORS);
    int *descriptors = allocate(options->size, sizeof *descriptors);
    ASYNC_FUTURE(void) *waits = allocate(options->size, sizeof(ASYNC_FUTURE(void)));
    for (long i = 0; i < options->size; i++) {
        descriptors[i] = eventfd(0, EFD_CLOEXEC);
        if (descriptors[i] < 0)
            die("cannot make an eventfd: %s", strerror(errno));
        waits[i] = async_readable(descriptors[i]);
    }
    double cost = idle_micros_a_second();
    for (long i = 0; i < options->size; i++) {
        expect("whether a wait ended early", async_is_done(waits[i]), false);
        expect("eventfd_write's result", eventfd_write(descriptors[i], 1), 0);
    }
    for (long i = 0; i < options->size; i++) {
        expect("a wait's error", async_take(waits[i], NULL), 0);
        close(descriptors[i]);
    }
    free(waits);
    free(descriptors);
    return cost;
}
