#include "wait/loop_thread.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* no other is taken under it */
static async_executor *loops;                            /* most recently run first */
static uint64_t loop_threads;

void async__loop_thread_set(async_executor *loop, enum loop_thread_role role)
{
    pthread_mutex_lock(&lock);
    async_executor **place = &loops;
    while (*place && *place != loop)
        place = &(*place)->next_run;
    if (*place)
        *place = loop->next_run;
    if (role != LOOP_THREAD_NONE) {
        if (!async__self.loop_thread)
            async__self.loop_thread = ++loop_threads;
        loop->loop_thread = async__self.loop_thread;
        loop->loop_thread_from = role == LOOP_THREAD_RUNS ? 0 : NEVER;
        loop->next_run = loops;
        loops = loop;
    }
    pthread_mutex_unlock(&lock);
}

size_t async__loops_of_thread(async_executor **found, size_t most, int64_t *next)
{
    size_t count = 0;
    if (next)
        *next = NEVER;
    if (!async__self.loop_thread)
        return 0;
    int64_t now = clock_now();
    pthread_mutex_lock(&lock);
    for (async_executor *loop = loops; loop && count < most; loop = loop->next_run) {
        if (loop->loop_thread != async__self.loop_thread)
            continue;
        if (next && loop->loop_thread_from == NEVER)
            loop->loop_thread_from = now + SECOND;
        if (loop->loop_thread_from <= now)
            found[count++] = executor_retain(loop);
        else if (next)
            *next = clock_earlier(*next, loop->loop_thread_from);
    }
    pthread_mutex_unlock(&lock);
    return count;
}

void async__loop_thread_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    loops = NULL;
}
