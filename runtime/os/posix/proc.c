/*
 * POSIX does not say what another thread is doing. So a thread counts as blocked only while it is
 * parked, and one that waits for a lock of the program's is taken to be at work.
 */
#include "os/proc.h"

#include "os/clock.h"
#include "os/posix/lot.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static _Atomic pid_t forking; /* the process that forked last: this one, or its parent */
static pid_t parent;

bool async__thread_waits_for_lock(int id)
{
    return async__parked_until(id) == NEVER;
}

bool async__thread_is_blocked(int id)
{
    return async__parked_until(id) > clock_now();
}

/* A parked thread waits for no lock, so no other thread can be holding it up just for a moment. */
bool async__any_other_thread_runs(bool (*counts)(int id, void *context), void *context)
{
    (void)counts, (void)context;
    return false;
}

bool async__process_has_ended(int id)
{
    return (id == parent && getppid() != id) || (kill(id, 0) != 0 && errno == ESRCH);
}

static void before_fork(void)
{
    atomic_store(&forking, getpid());
}

static void start_child(void)
{
    parent = atomic_load(&forking);
}

__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(before_fork, NULL, start_child);
}
