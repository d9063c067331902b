/*
 * A pool's order of admission: core threads, the queue, more threads, rejection. A hundred calls
 * arrive, and none can finish until the last is in.
 */
#include "counter.async.h"

#include <err.h>
#include <stdio.h>

enum {
    CALLS = 100
};

enum fate {
    CORE_THREAD,
    QUEUED,
    EXTRA_THREAD,
    REJECTED
};

static const char *const fate_names[] = {"on core threads", "queued", "on new threads", "rejected"};

/* What became of the latest call, given how many threads the pool had before it. */
static enum fate fate_of(ASYNC_FUTURE(void) call, async_executor *pool, size_t threads_before)
{
    if (async_error_of(call)) /* a refusal is a future that has failed already */
        return REJECTED;
    size_t threads = async_executor_stats(pool).threads;
    if (threads == threads_before)
        return QUEUED;
    return threads <= async_executor_config(pool).core_pool_size ? CORE_THREAD : EXTRA_THREAD;
}

static void print_runs(const enum fate fates[CALLS])
{
    for (int first = 0, next = 1; next <= CALLS; next++) {
        if (next < CALLS && fates[next] == fates[first])
            continue;
        printf("calls %d to %d: %d %s\n", first + 1, next, next - first, fate_names[fates[first]]);
        first = next;
    }
}

int main(void)
{
    if (async_init())
        errx(1, "%s", async_last_error());
    async_executor *pool = async_executor_find("counter");

    ASYNC_FUTURE(void) opening = async_promise(void);
    ASYNC_FUTURE(void) calls[CALLS];
    enum fate fates[CALLS];
    for (int i = 0; i < CALLS; i++) {
        size_t threads = async_executor_stats(pool).threads;
        calls[i] = serve_async(async_retain(opening));
        fates[i] = fate_of(calls[i], pool, threads);
    }
    print_runs(fates);

    async_complete_void(opening);
    async_release(opening);

    int served = 0, rejected = 0;
    for (int i = 0; i < CALLS; i++) {
        int error = async_take(calls[i], NULL);
        if (!error)
            served++;
        else if (error == ASYNC_EREJECTED)
            rejected++;
        else
            warnx("call %d: %s", i + 1, async_strerror(error));
    }
    printf("%d served, %d rejected\n", served, rejected);
    return served + rejected != CALLS;
}
