#include "executor/runner.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* no other is taken under it */
static async_executor *loops;                            /* most recently run first */
static uint64_t runners;

void async__runner_set(async_executor *loop, enum runner_role role)
{
    pthread_mutex_lock(&lock);
    async_executor **place = &loops;
    while (*place && *place != loop)
        place = &(*place)->next_run;
    if (*place)
        *place = loop->next_run;
    if (role != RUNNER_NONE) {
        if (!async__self.runner)
            async__self.runner = ++runners;
        loop->runner = async__self.runner;
        loop->runner_from = role == RUNNER_RUNS ? 0 : NEVER;
        loop->next_run = loops;
        loops = loop;
    }
    pthread_mutex_unlock(&lock);
}

size_t async__runner_loops(async_executor **found, size_t most, int64_t *next)
{
    size_t count = 0;
    if (next)
        *next = NEVER;
    if (!async__self.runner)
        return 0;
    int64_t now = clock_now();
    pthread_mutex_lock(&lock);
    for (async_executor *loop = loops; loop && count < most; loop = loop->next_run) {
        if (loop->runner != async__self.runner)
            continue;
        if (next && loop->runner_from == NEVER)
            loop->runner_from = now + SECOND;
        if (loop->runner_from <= now)
            found[count++] = executor_retain(loop);
        else if (next)
            *next = clock_earlier(*next, loop->runner_from);
    }
    pthread_mutex_unlock(&lock);
    return count;
}

void async__runner_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    loops = NULL;
}
