/*
 * A thread counts itself in `users` before it reads `forks`, and a forking thread does the reverse.
 * So at least one of the two sees the other.
 *
 * Neither waits for long, since it may hold a lock that the other needs: the program's own fork
 * handlers take locks, and a signal handler or a library's constructor may fork.
 */
#include "os/loader.h"

#include "os/clock.h"
#include "os/machine.h"

#define PATIENCE SECOND
#define PAUSE (50 * MICROSECOND)

static atomic_uint users, forks;
static THREAD_LOCAL bool is_user;

static bool await_zero(atomic_uint *count)
{
    for (int64_t deadline = clock_after(PATIENCE); atomic_load(count); clock_pause(PAUSE))
        if (clock_now() >= deadline)
            return false;
    return true;
}

void async__loader_enter(void)
{
    atomic_fetch_add(&users, 1);
    for (bool is_patient = true; is_patient && atomic_load(&forks);) {
        atomic_fetch_sub(&users, 1);
        is_patient = await_zero(&forks);
        atomic_fetch_add(&users, 1);
    }
    is_user = true;
}

void async__loader_leave(void)
{
    is_user = false;
    atomic_fetch_sub(&users, 1);
}

static void before_fork(void)
{
    atomic_fetch_add(&forks, 1);
    if (atomic_load(&users) && !is_user)
        await_zero(&users);
}

static void resume_parent(void)
{
    atomic_fetch_sub(&forks, 1);
}

static void start_child(void)
{
    atomic_store(&users, is_user);
    atomic_store(&forks, 0);
}

__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(before_fork, resume_parent, start_child);
}
