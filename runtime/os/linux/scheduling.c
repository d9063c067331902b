#include "os/linux/scheduling.h"

#include "os/fork.h"
#include "os/linux/cpus.h"
#include "os/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    WITNESSES = 8
};

struct scheduling {
    cpu_set_t cpus[MAX_KERNEL_CPUS / CPU_SETSIZE];
    int nice, policy, priority;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* no other is taken under it */
static struct scheduling usual;
/* The ids of some of the runtime's threads, which may have ended since. */
static atomic_int witnesses[WITNESSES];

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

static bool is_alive(int thread)
{
    int saved_errno = errno;
    bool alive = thread && syscall(SYS_tgkill, getpid(), thread, 0) == 0;
    errno = saved_errno;
    return alive;
}

void async__scheduling_note_thread(void)
{
    for (size_t i = 0; i < WITNESSES; i++) {
        int before = atomic_load(&witnesses[i]);
        if (!is_alive(before) &&
            atomic_compare_exchange_strong(&witnesses[i], &before, async__thread_id()))
            return;
    }
}

/* What the main thread and all the witnesses have in common, someone has given to every thread. */
static struct scheduling follow_changes(void)
{
    struct scheduling first = scheduling_of(getpid()), known = usual_scheduling();
    if (same(&first, &known))
        return known;
    bool seen = false, cpus = true, nice = true, policy = true;
    for (size_t i = 0; i < WITNESSES; i++) {
        int witness = atomic_load(&witnesses[i]);
        if (!witness)
            continue;
        struct scheduling ours = scheduling_of(witness);
        if (!is_alive(witness))
            continue;
        seen = true;
        cpus = cpus && same_cpus(&ours, &first);
        nice = nice && ours.nice == first.nice;
        policy = policy && same_policy(&ours, &first);
    }
    pthread_mutex_lock(&lock);
    if (seen && cpus)
        memcpy(usual.cpus, first.cpus, sizeof usual.cpus);
    if (seen && nice)
        usual.nice = first.nice;
    if (seen && policy) {
        usual.policy = first.policy;
        usual.priority = first.priority;
    }
    known = usual;
    pthread_mutex_unlock(&lock);
    return known;
}

bool async__scheduling_is_usual(void)
{
    struct scheduling own = scheduling_of(async__thread_id()), wanted = usual_scheduling();
    if (!same(&own, &wanted))
        wanted = follow_changes();
    return same(&own, &wanted);
}

unsigned async__scheduling_cpus(void)
{
    struct scheduling wanted = follow_changes();
    unsigned allowed = (unsigned)CPU_COUNT_S(sizeof wanted.cpus, wanted.cpus);
    unsigned quota = async__cgroup_cpus("");
    return !allowed ? async__usable_cpus() : allowed < quota ? allowed : quota;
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

/* A capability that was gained in a user namespace does not count for priorities. */
static bool is_in_user_namespace(void)
{
    const ino_t initial = 0xEFFFFFFD; /* the kernel's PROC_USER_INIT_INO */
    struct stat found;
    int saved_errno = errno;
    bool other = stat("/proc/self/ns/user", &found) == 0 && found.st_ino != initial;
    errno = saved_errno;
    return other;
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
    return sets[0].effective >> CAP_SYS_NICE & 1 && !is_in_user_namespace();
}

int async__scheduling_set_nice(int nice)
{
    return setpriority(PRIO_PROCESS, (id_t)async__thread_id(), nice) == 0 ? 0 : errno;
}

static void start_child(void)
{
    pthread_mutex_init(&lock, NULL);
    for (size_t i = 0; i < WITNESSES; i++)
        atomic_store(&witnesses[i], 0);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(start_child);
}
