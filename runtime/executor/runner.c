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

async_executor *async__runner_loop(int64_t *from)
{
    if (!async__self.runner)
        return NULL;
    pthread_mutex_lock(&lock);
    async_executor *loop = loops;
    while (loop && (loop->runner != async__self.runner || (!from && loop->runner_from)))
        loop = loop->next_run;
    if (loop)
        executor_retain(loop);
    if (loop && from) {
        if (loop->runner_from == NEVER)
            loop->runner_from = clock_after(SECOND);
        *from = loop->runner_from;
    }
    pthread_mutex_unlock(&lock);
    return loop;
}

void async__runner_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    loops = NULL;
}
