#include "os/barrier.h"

#include "os/fork.h"
#include "os/sleep.h"
#include "os/starter.h"

#include <sys/stat.h>
#include <sys/syscall.h>

/* From the kernel's ABI; musl ships no linux/membarrier.h. */
enum {
    MEMBARRIER_QUERY = 0,
    MEMBARRIER_PRIVATE_EXPEDITED = 1 << 3,
    MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 1 << 4
};
enum {
    STACK_SIZE = 256 * 1024
};

static _Atomic enum barrier_state state;
static atomic_bool has_thread;
static struct departed departed; /* written before `finished` is raised */
static struct event finished;

static void register_process(void)
{
    bool registered = syscall(SYS_membarrier, MEMBARRIER_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
    atomic_store(&state, registered ? BARRIER_READY : BARRIER_UNAVAILABLE);
}

static void *register_in_background(void *unused)
{
    async__thread_begin("async-barrier", 0);
    register_process();
    async__thread_depart(&departed);
    async__event_raise(&finished, 1);
    return unused;
}

static bool has_one_thread(void)
{
    /* A folder has two links of its own, and one for each folder in it. */
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

void async__barrier_prepare_if_quick(void)
{
    if (atomic_load(&state) == BARRIER_UNPREPARED && has_one_thread())
        register_process();
}

void async__barrier_prepare(void)
{
    enum barrier_state before = BARRIER_UNPREPARED;
    if (atomic_load(&state) != before)
        return;
    long commands = syscall(SYS_membarrier, MEMBARRIER_QUERY, 0, 0);
    bool offered = commands > 0 && commands & MEMBARRIER_PRIVATE_EXPEDITED;
    if (!atomic_compare_exchange_strong(&state, &before,
                                        offered ? BARRIER_PREPARING : BARRIER_UNAVAILABLE) ||
        !offered)
        return;
    if (async__thread_start(register_in_background, NULL, STACK_SIZE) == 0)
        atomic_store(&has_thread, true);
    else
        register_process();
}

enum barrier_state async__barrier_state(void)
{
    return atomic_load(&state);
}

void async__barrier_join(void)
{
    if (!atomic_exchange(&has_thread, false))
        return;
    async__event_wait(&finished, NEVER);
    async__thread_join(departed);
}

bool async__barrier(void)
{
    return atomic_load(&state) == BARRIER_READY &&
           syscall(SYS_membarrier, MEMBARRIER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

static void forget_thread(void)
{
    atomic_store(&has_thread, false);
    async__event_clear(&finished, 1);
    if (atomic_load(&state) == BARRIER_PREPARING)
        atomic_store(&state, BARRIER_UNPREPARED);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_thread);
}
