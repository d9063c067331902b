/*
 * Scenes in which the system behaves oddly. It does so only for this program, whose calls the
 * linker sends here: the machine's clock is never set.
 */
#include "back_end.h"
#include "scene.h"
#include "wrap.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>

#ifdef SYS_futex_time64
#define FUTEX_CALL SYS_futex_time64
#else
#define FUTEX_CALL SYS_futex
#endif

/* From the kernel's ABI. */
enum {
    FUTEX_CLOCK_REALTIME = 256,
    MEMBARRIER_PRIVATE_EXPEDITED = 1 << 3,
    MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 1 << 4
};
enum {
    YEAR = 365 * 24 * 3600
};

static atomic_long wall_clock_step, wall_clock_uses, timed_futexes, timed_conditions;
static atomic_long failing_barriers, barriers_failed;
static struct gate *slow_registration;

WRAP(int, clock_gettime, clockid_t clock, struct timespec *time)
{
    int result = real_clock_gettime(clock, time);
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_COARSE) {
        wall_clock_uses++;
        time->tv_sec += wall_clock_step;
    }
    return result;
}

/* Every ABI that the runtime supports passes a variadic call's words as it does fixed ones. */
WRAP(long, syscall, long number, long a, long b, long c, long d, long e, long f)
{
    REQUIRE(!back_end_is_posix() || (number != FUTEX_CALL && number != SYS_membarrier));
    if (number == FUTEX_CALL) {
        timed_futexes += d != 0;
        wall_clock_uses += (b & FUTEX_CLOCK_REALTIME) != 0;
    }
    if (number == SYS_membarrier && a == MEMBARRIER_REGISTER_PRIVATE_EXPEDITED && slow_registration)
        gate_pass(slow_registration);
    if (number == SYS_membarrier && a & failing_barriers) {
        barriers_failed++;
        errno = ENOMEM;
        return -1;
    }
    return real_syscall(number, a, b, c, d, e, f);
}

/* A condition variable on the wall clock would take a monotonic deadline for one long past. */
WRAP(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *lock,
     const struct timespec *deadline)
{
    timed_conditions++;
    int error = real_pthread_cond_timedwait(condition, lock, deadline);
    wall_clock_uses +=
        error == ETIMEDOUT && now_ns() < deadline->tv_sec * INT64_C(1000000000) + deadline->tv_nsec;
    return error;
}

static void *step_to_and_fro(void *done)
{
    for (long step = YEAR; !*(atomic_bool *)done; step = -step) {
        wall_clock_step = step;
        sleep_micros(3000);
    }
    return NULL;
}

static void pass_gate(void *result, void *gate)
{
    (void)result;
    gate_pass(gate);
}

static void arrive(void *gate)
{
    gate_arrive(gate);
}

static const async_duration limit = {20000000};

/* Requires that `limit` has passed since the last lap. */
static void lap(int64_t *start)
{
    REQUIRE(now_ns() - *start >= limit.ns);
    *start = now_ns();
}

SCENE(a_stepped_wall_clock_changes_no_wait)
{
    static struct gate gate = GATE, runs = GATE;
    atomic_bool done = false;
    pthread_t stepper = spawn(step_to_and_fro, &done);
    struct async_config config = async_config_of(ASYNC_TYPE_CACHED);
    config.max_pool_size = 1;
    config.keep_alive = config.block_timeout = limit;
    async_executor *pool = async_executor_create("pool", &config);
    ASYNC_FUTURE(void) held = async_submit(pool, void, pass_gate, &gate);

    int64_t start = now_ns();
    REQUIRE(async_get_timed(held, NULL, limit) == ASYNC_ETIMEOUT);
    lap(&start);
    REQUIRE(async_executor_await_idle(pool, limit) == ASYNC_ETIMEOUT);
    lap(&start);
    REQUIRE(async_take(async_submit(pool, void, pass_gate, &gate), NULL) == ASYNC_EREJECTED);
    lap(&start);
    REQUIRE(outcome(twice_after(limit, 21)) == 42);
    lap(&start);
    REQUIRE(outcome(async_timeout(async_promise(int), limit)) == ASYNC_ETIMEOUT);
    lap(&start);
    ASYNC_FUTURE(void)
    repeated = async_repeat(NULL, async_fixed_rate(async_millis(0), limit), arrive, &runs);
    gate_await(&runs, 2);
    lap(&start);
    async_cancel(repeated);
    REQUIRE(async_take(repeated, NULL) == ASYNC_ECANCELLED);
    gate_open(&gate);
    AWAIT(async_executor_stats(pool).threads == 0);
    lap(&start);

    REQUIRE(async_take(held, NULL) == 0 && async_shutdown() == 0);
    done = true;
    pthread_join(stepper, NULL);
    REQUIRE((timed_futexes == 0) == back_end_is_posix() && timed_conditions > 0 &&
            wall_clock_uses == 0);
}

static void count_trees_until_barriers_fail(void)
{
    for (int round = 0; round < 50 || !barriers_failed; round++) {
        atomic_long visits = 0;
        long leaves;
        REQUIRE(async_take(count_leaves_async(12, &visits), &leaves) == 0);
        REQUIRE(leaves == 4096 && visits == 4096);
    }
}

SCENE(forks_run_once_without_membarrier)
{
    failing_barriers = MEMBARRIER_PRIVATE_EXPEDITED | MEMBARRIER_REGISTER_PRIVATE_EXPEDITED;
    count_trees_until_barriers_fail();
}

static void *stay(void *unused)
{
    (void)unused;
    wait_for_the_end();
}

/* The kernel takes milliseconds to register a process that has a second thread. */
SCENE(forks_do_not_wait_for_membarrier)
{
    static struct gate gate = GATE;
    slow_registration = &gate;
    spawn(stay, NULL);
    atomic_long visits = 0;
    REQUIRE(async_take(count_leaves_async(12, &visits), NULL) == 0 && visits == 4096);
    gate_open(&gate);
    REQUIRE(async_take(count_leaves_async(12, &visits), NULL) == 0 && visits == 8192);
}

static struct gate thieves = GATE;

/* Without the barrier a thief cannot tell whether a fork is being joined, so it must leave it. */
static void fork_under_their_noses(void *result, void *unused)
{
    (void)result;
    (void)unused;
    atomic_long visits = 0;
    struct count_leaves_frame frame;
    count_leaves_fork(&frame, 0, &visits); /* answers any request for a wake-up */
    count_leaves_join(&frame);
    count_leaves_fork(&frame, 0, &visits);
    failing_barriers = MEMBARRIER_PRIVATE_EXPEDITED;
    gate_open(&thieves);
    AWAIT(barriers_failed > 0);
    sleep_micros(20000); /* too short can only miss a fault */
    REQUIRE(visits == 1);
    REQUIRE(count_leaves_join(&frame) == 1 && visits == 2);
}

SCENE(forks_run_once_when_membarrier_stops_working)
{
    if (real_syscall(SYS_membarrier, MEMBARRIER_REGISTER_PRIVATE_EXPEDITED, 0, 0, 0, 0, 0) != 0) {
        puts("membarrier never works here");
        return;
    }
    async_executor *steal = async_executor_find("steal");
    size_t others = async_executor_config(steal).max_pool_size - 1;
    for (size_t i = 0; i < others; i++)
        async_release(async_submit(steal, void, pass_gate, &thieves));
    gate_await(&thieves, others);
    REQUIRE(async_take(async_submit(steal, void, fork_under_their_noses, NULL), NULL) == 0);
    count_trees_until_barriers_fail();
}
