/*
 * In POSIX a thread has a scheduling policy and a priority of its own, which a new thread inherits.
 * The nice value belongs to the process, and there is no affinity. Only the main thread can safely
 * ask for its own policy, so that is noted at start-up, and again if it starts the runtime.
 */
#include "os/scheduling.h"

#include "os/cpus.h"
#include "os/starter.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>

static atomic_int usual_policy = -1, usual_priority;

void async__scheduling_remember(void)
{
    int policy;
    struct sched_param parameters;
    if (!async__thread_is_main() || pthread_getschedparam(pthread_self(), &policy, &parameters))
        return;
    atomic_store(&usual_priority, parameters.sched_priority);
    atomic_store(&usual_policy, policy);
}

unsigned async__scheduling_cpus(void)
{
    return async__usable_cpus();
}

/* As far as the system allows. */
static void restore_scheduling(void)
{
    int policy, wanted = atomic_load(&usual_policy), priority = atomic_load(&usual_priority);
    struct sched_param parameters;
    if (wanted < 0 || pthread_getschedparam(pthread_self(), &policy, &parameters) != 0 ||
        (policy == wanted && parameters.sched_priority == priority))
        return;
    parameters.sched_priority = priority;
    pthread_setschedparam(pthread_self(), wanted, &parameters);
}

int async__thread_start(void *(*run)(void *), void *argument, size_t stack_size)
{
    return async__thread_create(run, argument, stack_size);
}

void async__thread_begin(const char *prefix, unsigned number)
{
    restore_scheduling();
    async__thread_set_name(prefix, number);
}

void async__starter_keep(bool kept)
{
    (void)kept;
}

int async__priority_enter(int nice)
{
    (void)nice;
    return ENOTSUP;
}

void async__priority_leave(void)
{
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__scheduling_remember();
}
