/* The CPU affinity, nice value and policy of the runtime's threads. The NUMBER is a `privilege`. */
#include "scene.h"
#include "workloads.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum privilege {
    AS_STARTED,
    DROPPED,
    ONLY_IN_A_NAMESPACE /* it has CAP_SYS_NICE, but the kernel does not honour it */
};

struct scheduling {
    cpu_set_t cpus;
    int nice, policy;
};

static int own_id(void)
{
    return (int)syscall(SYS_gettid);
}

/* False if the thread has ended. */
static bool get(int thread, struct scheduling *found)
{
    found->nice = getpriority(PRIO_PROCESS, (id_t)thread);
    found->policy = (int)syscall(SYS_sched_getscheduler, thread);
    return sched_getaffinity(thread, sizeof found->cpus, &found->cpus) == 0;
}

/* These two return true for a thread that has ended. */
static bool has(int thread, const struct scheduling *wanted)
{
    struct scheduling found;
    return !get(thread, &found) || (CPU_EQUAL(&found.cpus, &wanted->cpus) &&
                                    found.nice == wanted->nice && found.policy == wanted->policy);
}

static bool give(int thread, const struct scheduling *wanted)
{
    return (sched_setaffinity(thread, sizeof wanted->cpus, &wanted->cpus) == 0 &&
            setpriority(PRIO_PROCESS, (id_t)thread, wanted->nice) == 0 &&
            syscall(SYS_sched_setscheduler, thread, wanted->policy, &(int){0}) == 0) ||
           errno == ESRCH;
}

static bool every_other_thread(bool (*test)(int thread, const struct scheduling *wanted),
                               const struct scheduling *wanted)
{
    bool all = true;
    DIR *folder = opendir("/proc/self/task");
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int thread = (int)strtol(entry->d_name, NULL, 10);
        all = all && (!thread || thread == own_id() || test(thread, wanted));
    }
    closedir(folder);
    return all;
}

static struct scheduling usual, lowered;

static void set_up(void)
{
    if (scene_number == DROPPED)
        drop_privileges();
    if (scene_number == ONLY_IN_A_NAMESPACE && unshare(CLONE_NEWUSER) != 0)
        puts("there are no user namespaces here");
    REQUIRE(get(own_id(), &usual));
    lowered = (struct scheduling){.nice = usual.nice + (usual.nice < 19), .policy = SCHED_BATCH};
    size_t last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &usual.cpus))
        last--;
    CPU_SET(last, &lowered.cpus);
}

static void *start_threads_when_lowered(void *unused)
{
    REQUIRE(give(own_id(), &lowered));
    start_every_kind_of_thread();
    /* A new thread may have yet to restore its own. */
    AWAIT(every_other_thread(has, &usual));
    REQUIRE(has(own_id(), &lowered));
    return unused;
}

SCENE(threads_do_not_inherit_from_a_caller)
{
    set_up();
    REQUIRE(async_init() == 0);
    pthread_join(spawn(start_threads_when_lowered, NULL), NULL);
}

/* The policy is the only one of the three that POSIX gives to each thread. */
SCENE(threads_do_not_inherit_a_policy)
{
    set_up();
    lowered = usual;
    lowered.policy = SCHED_BATCH;
    REQUIRE(async_init() == 0);
    /* glibc does not notice a policy that was set in any other way. */
    REQUIRE(pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0}) == 0);
    start_threads_when_lowered(NULL);
}

SCENE(threads_do_not_inherit_a_later_change_to_main)
{
    set_up();
    REQUIRE(async_init() == 0);
    unsigned size = async_config_of(ASYNC_TYPE_FORK_JOIN).max_pool_size;
    start_threads_when_lowered(NULL);
    REQUIRE(async_config_of(ASYNC_TYPE_FORK_JOIN).max_pool_size == size);
}

SCENE(threads_inherit_an_earlier_change_to_main)
{
    set_up();
    REQUIRE(give(own_id(), &lowered));
    start_every_kind_of_thread();
    AWAIT(every_other_thread(has, &lowered));
    REQUIRE(async_config_of(ASYNC_TYPE_FORK_JOIN).max_pool_size == 1);
}

static void lower_this_thread(int *id, void *unused)
{
    (void)unused;
    REQUIRE(give(own_id(), &lowered));
    *id = own_id();
}

static void has_usual(int *result, void *unused)
{
    (void)unused;
    *result = has(own_id(), &usual);
}

SCENE(threads_do_not_inherit_from_main_and_one_worker)
{
    set_up();
    REQUIRE(outcome(twice_async(1)) == 2);
    outcome(async_submit(create("pinned", ASYNC_TYPE_SINGLE, 1), int, lower_this_thread, NULL));
    REQUIRE(give(own_id(), &lowered));
    REQUIRE(outcome(async_submit(create("new", ASYNC_TYPE_SINGLE, 1), int, has_usual, NULL)) == 1);
}

/* As taskset -a does. The runtime's newest thread has ended by then. */
SCENE(threads_follow_a_change_to_every_thread)
{
    static atomic_long count;
    set_up();
    REQUIRE(outcome(add_in_turn_async(&count)) == 1);
    async_executor *brief = create("brief", ASYNC_TYPE_SINGLE, 1);
    async_execute(brief, do_nothing, NULL);
    REQUIRE(async_executor_destroy(brief) == 0);
    REQUIRE(give(own_id(), &lowered) && every_other_thread(give, &lowered));
    start_every_kind_of_thread();
    AWAIT(every_other_thread(has, &lowered));
    REQUIRE(async_config_of(ASYNC_TYPE_FORK_JOIN).max_pool_size == 1);
}
