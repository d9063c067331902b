#include "os/scheduling.h"

#include "os/cpus.h"
#include "os/fork.h"
#include "os/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct scheduling {
    cpu_set_t cpus[MAX_KERNEL_CPUS / CPU_SETSIZE];
    int nice, policy, priority;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* no other is taken under it */
static struct scheduling usual;
static atomic_int newest_thread;

/* The policy goes through system calls, because musl does not implement these functions. */
static struct scheduling scheduling_of(int thread)
{
    int saved_errno = errno;
    struct scheduling found = {.nice = getpriority(PRIO_PROCESS, (id_t)thread),
                               .policy = (int)syscall(SYS_sched_getscheduler, thread)};
    syscall(SYS_sched_getparam, thread, &found.priority);
    sched_getaffinity(thread, sizeof found.cpus, found.cpus);
    /* A thread with this flag passes on neither a real-time policy nor a raised priority. */
    if (found.policy > 0 && found.policy & SCHED_RESET_ON_FORK) {
        found.policy = found.priority ? SCHED_OTHER : found.policy & ~SCHED_RESET_ON_FORK;
        found.nice = found.priority || found.nice < 0 ? 0 : found.nice;
        found.priority = 0;
    }
    errno = saved_errno;
    return found;
}

static struct scheduling usual_scheduling(void)
{
    pthread_mutex_lock(&lock);
    struct scheduling copy = usual;
    pthread_mutex_unlock(&lock);
    return copy;
}

void async__scheduling_remember(void)
{
    struct scheduling found = scheduling_of(getpid());
    pthread_mutex_lock(&lock);
    usual = found;
    pthread_mutex_unlock(&lock);
}

static bool same_cpus(const struct scheduling *a, const struct scheduling *b)
{
    return CPU_EQUAL_S(sizeof a->cpus, a->cpus, b->cpus);
}

static bool same_policy(const struct scheduling *a, const struct scheduling *b)
{
    return a->policy == b->policy && a->priority == b->priority;
}

static bool same(const struct scheduling *a, const struct scheduling *b)
{
    return same_cpus(a, b) && same_policy(a, b) && a->nice == b->nice;
}

void async__scheduling_note_thread(void)
{
    atomic_store(&newest_thread, async__thread_id());
}

bool async__scheduling_is_usual(void)
{
    struct scheduling own = scheduling_of(async__thread_id()), wanted = usual_scheduling();
    if (same(&own, &wanted))
        return true;
    /* If the main thread and one of ours have changed alike, someone has changed every thread. */
    int witness = atomic_load(&newest_thread);
    if (!witness)
        return false;
    struct scheduling ours = scheduling_of(witness), first = scheduling_of(getpid());
    if (!same(&own, &ours) || !same(&own, &first))
        return false;
    async__scheduling_remember();
    return true;
}

void async__scheduling_restore(void)
{
    struct scheduling own = scheduling_of(async__thread_id()), wanted = usual_scheduling();
    if (!same_cpus(&own, &wanted))
        sched_setaffinity(0, sizeof wanted.cpus, wanted.cpus);
    if (own.nice != wanted.nice)
        async__scheduling_set_nice(wanted.nice);
    if (!same_policy(&own, &wanted))
        syscall(SYS_sched_setscheduler, 0, wanted.policy, &wanted.priority);
}

bool async__scheduling_can_be_restored(void)
{
    /* From the kernel's ABI; musl ships no linux/capability.h. */
    enum {
        CAPABILITY_VERSION_3 = 0x20080522,
        CAP_SYS_NICE = 23
    };
    struct {
        uint32_t version;
        int process;
    } request = {CAPABILITY_VERSION_3, 0};
    struct {
        uint32_t effective, permitted, inheritable;
    } sets[2] = {{0}};
    syscall(SYS_capget, &request, sets);
    return sets[0].effective >> CAP_SYS_NICE & 1;
}

int async__scheduling_set_nice(int nice)
{
    return setpriority(PRIO_PROCESS, (id_t)async__thread_id(), nice) == 0 ? 0 : errno;
}

static void start_child(void)
{
    pthread_mutex_init(&lock, NULL);
    atomic_store(&newest_thread, 0);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(start_child);
}
