/*
 * Each thread keeps an account of the time that it has spent spinning. A spin that ends in time is
 * credited with what the sleep would have cost. Once the thread has spent its budget, it sleeps
 * without spinning, and each sleep earns back a little, so that now and then it tries again.
 *
 * So whatever the load, spinning costs no more than the sleeps that it saves, plus a small part of
 * the cost of the others.
 */
#include "os/spin.h"

#include <sched.h>

/* Longer than a wake takes, or two threads that answer each other could never start to spin. */
#define LONGEST_SPIN (50 * MICROSECOND)
#define BUDGET (250 * MICROSECOND)
#define EARNED_FOR_RETRY (75 * MICROSECOND)
/* A yield that takes longer than this let another thread run, and that time is not charged. */
#define OWN_YIELD (3 * MICROSECOND / 2)
/*
 * A yield that takes longer than this gave a whole time slice to a busy thread. Polls then go
 * without yields for BAN_FACTOR times as long, which bounds the share of time that is lost so.
 */
#define LONG_YIELD (500 * MICROSECOND)
#define LONGEST_BAN (250 * MILLISECOND)
enum {
    BAN_FACTOR = 32,
    PAUSES = 32, /* polls before the first yield, which are too brief to be worth timing */
    BACK_OFF_PAUSES = 64,
    BACK_OFF_YIELDS = 192
};

static const struct terms {
    int64_t saving;    /* for a spin that ends in time */
    int64_t allowance; /* for a sleep without one */
} terms[] = {
    /* The caller is held up for as long as a wake takes, and that counts too. */
    [SPIN_FOR_PROGRESS] = {20 * MICROSECOND, 2 * MICROSECOND},
    /* Only the CPU time counts, at about the least that a sleep and a wake take on any machine. */
    [SPIN_FOR_WORK] = {3 * MICROSECOND, MICROSECOND / 4},
};

static THREAD_LOCAL struct account {
    int64_t spent;
    bool is_exhausted;
} accounts[SPIN_PURPOSES];

static THREAD_LOCAL struct {
    bool shares_cpu; /* the last yield ran a thread that was soon done, perhaps the awaited one */
    int64_t no_yields_until;
} sharing;

static atomic_bool has_one_cpu;

void async__spin_set_cpus(unsigned cpus)
{
    STORE_RELAXED(&has_one_cpu, cpus < 2);
}

void async__spin_allow_yields(void)
{
    sharing.no_yields_until = 0;
}

/* The saving is credited now, and taken back if the spin fails, so a caller need not report
 * success. */
static bool begin(enum spin_purpose purpose)
{
    struct account *account = &accounts[purpose];
    if (account->is_exhausted) {
        account->spent -= terms[purpose].allowance;
        account->is_exhausted = account->spent > BUDGET - EARNED_FOR_RETRY;
        return false;
    }
    account->spent = (account->spent > 0 ? account->spent : 0) - terms[purpose].saving;
    return true;
}

/* Returns the time afterwards. */
static int64_t yield(int64_t before)
{
    if (before < sharing.no_yields_until) {
        cpu_relax();
        return clock_now();
    }
    sched_yield();
    int64_t now = clock_now(), span = now - before;
    sharing.shares_cpu = span > OWN_YIELD && span <= LONG_YIELD;
    if (span > LONG_YIELD)
        sharing.no_yields_until = now + clock_earlier(BAN_FACTOR * span, LONGEST_BAN);
    return now;
}

bool async__spin(struct spin *spin)
{
    if (spin->has_failed || (!spin->rounds && !begin(spin->purpose)))
        return false;
    if (++spin->rounds <= PAUSES && !sharing.shares_cpu && !LOAD_RELAXED(&has_one_cpu)) {
        cpu_relax();
        return true;
    }
    struct account *account = &accounts[spin->purpose];
    int64_t before = clock_now();
    if (!spin->until)
        spin->until = before + LONGEST_SPIN;
    if (before < spin->until && account->spent < BUDGET) {
        int64_t now = yield(before);
        account->spent +=
            clock_earlier(now - (spin->charged_until ? spin->charged_until : before), OWN_YIELD);
        spin->charged_until = now;
        return true;
    }
    account->spent += terms[spin->purpose].saving;
    account->is_exhausted = account->spent >= BUDGET;
    spin->has_failed = true;
    return false;
}

int64_t async__spin_until(int64_t until, const atomic_bool *while_set)
{
    int64_t now = clock_now();
    while (now < until && LOAD_RELAXED(while_set))
        now = yield(now);
    return now;
}

void async__linger(int64_t until)
{
    while (clock_now() < until)
        sched_yield();
}

void async__give_way(void)
{
    async__linger(clock_after(2 * MICROSECOND));
}

void async__back_off(struct spin *spin)
{
    unsigned round = spin->rounds++;
    if (round < BACK_OFF_PAUSES && !LOAD_RELAXED(&has_one_cpu)) {
        cpu_relax();
    } else if (round < BACK_OFF_PAUSES + BACK_OFF_YIELDS) {
        sched_yield();
    } else {
        /* Yielding does not let a thread of lower real-time priority run. */
        clock_pause(50 * MICROSECOND);
    }
}
