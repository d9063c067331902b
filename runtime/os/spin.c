/*
 * A spin pauses for a microsecond or two, then yields until its time is up, in case the thread that
 * it waits for needs this CPU. Two things turn that off:
 *
 *   - After a long sleep, the next wait is unlikely to be short, so there is no spin.
 *   - A yield to a busy stranger costs a whole time slice, where a sleeper would be woken at once.
 *     After one, the thread only pauses for a while, and does that less often each time it fails.
 */
#include "os/spin.h"

#include <sched.h>
#include <sys/syscall.h>

#define SPIN_TIME (20 * MICROSECOND)
#define LONG_SLEEP (200 * MICROSECOND)
#define SWITCHING_YIELD MICROSECOND
#define LONG_YIELD (500 * MICROSECOND)
#define LEAST_BAN MILLISECOND
#define MOST_BAN (256 * MILLISECOND)
enum {
    PAUSES = 64,
    MOST_SKIPS = 127
};

static _Atomic unsigned pauses = PAUSES;

static THREAD_LOCAL struct {
    bool slept_long;
    bool shares_cpu; /* another thread ran in the last yield, so pausing would only hold it up */
    bool trying;     /* the last bout without yields has not failed */
    uint8_t skips, to_skip; /* of such bouts: after the last failure, and still to go */
    int64_t ban, ban_ends;  /* on yields */
} habits;

void async__spin_set_cpus(unsigned cpus)
{
    STORE_RELAXED(&pauses, cpus > 1 ? PAUSES : 0);
}

void async__spin_note_sleep(int64_t span)
{
    habits.slept_long = span > LONG_SLEEP;
}

void async__spin_paid_off(void)
{
    habits.slept_long = false;
    habits.ban = habits.ban_ends = 0;
}

/* Returns the time afterwards. */
static int64_t yield(int64_t before)
{
    sched_yield();
    int64_t now = clock_now();
    habits.shares_cpu = now - before > SWITCHING_YIELD && now - before <= LONG_YIELD;
    if (now - before > LONG_YIELD) {
        bool again = before - habits.ban_ends < 8 * (now - before);
        habits.ban = again ? clock_earlier(4 * habits.ban, MOST_BAN) : LEAST_BAN;
        habits.ban_ends = now + habits.ban;
    }
    return now;
}

static bool spin_without_yield(struct spin *spin, int64_t now)
{
    if (!spin->until) {
        if (habits.trying)
            habits.skips = 0;
        habits.trying = !habits.to_skip && LOAD_RELAXED(&pauses);
        habits.to_skip = (uint8_t)(habits.to_skip - (habits.to_skip > 0));
        spin->until = habits.trying ? now + SPIN_TIME : now;
    }
    if (now < spin->until) {
        cpu_relax();
        return true;
    }
    if (habits.trying)
        habits.to_skip = habits.skips = (uint8_t)((2 * habits.skips + 1) & MOST_SKIPS);
    habits.trying = false;
    return false;
}

bool async__spin(struct spin *spin)
{
    if (habits.slept_long)
        return false;
    if (spin->rounds++ < LOAD_RELAXED(&pauses) && !habits.to_skip && !habits.shares_cpu) {
        cpu_relax();
        return true;
    }
    int64_t now = clock_now();
    if (now < habits.ban_ends)
        return spin_without_yield(spin, now);
    habits.to_skip = 0;
    if (!spin->until)
        spin->until = now + SPIN_TIME;
    else if (now >= spin->until)
        return false;
    yield(now);
    return true;
}

int64_t async__linger(int64_t until, const atomic_bool *while_set)
{
    int64_t now = clock_now();
    while (now < until && !habits.slept_long && (!while_set || LOAD_RELAXED(while_set))) {
        if (now < habits.ban_ends && !LOAD_RELAXED(&pauses))
            break;
        now = now < habits.ban_ends ? clock_now() : yield(now);
    }
    return now;
}

void async__give_way(void)
{
    async__linger(clock_after(2 * MICROSECOND), NULL);
}

void async__back_off(struct spin *spin)
{
    if (spin->rounds++ < LOAD_RELAXED(&pauses)) {
        cpu_relax();
    } else if (spin->rounds < 4 * PAUSES) {
        sched_yield();
    } else {
        /* Yielding does not let a thread of lower real-time priority run. */
        struct timespec moment = clock_timespec(50 * MICROSECOND);
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &moment, NULL);
    }
}
