/* Waiting without sleeping, for as long as that has lately paid on this thread. */
#ifndef ASYNCGEN_OS_SPIN_H
#define ASYNCGEN_OS_SPIN_H

#include "os/clock.h"
#include "os/machine.h"

enum spin_purpose {
    SPIN_FOR_PROGRESS, /* the thread cannot go on until another has done something */
    SPIN_FOR_WORK,     /* the thread is idle */
    SPIN_PURPOSES
};

/* One bout of polling. Start it zeroed, apart from its purpose. */
struct spin {
    enum spin_purpose purpose;
    unsigned rounds;
    bool has_failed;
    int64_t until, charged_until;
};

/* Lets a moment pass between two polls, or returns false when it is time to sleep instead. */
bool async__spin(struct spin *spin);
/*
 * Lets time pass until a moment a few microseconds off, or until `while_set` is cleared, and
 * returns the time. Like async__spin, it stops yielding once that has cost a whole time slice.
 */
int64_t async__spin_until(int64_t until, const atomic_bool *while_set);
/* Leaves the CPU to any other thread that wants it, until a moment a few microseconds off. */
void async__linger(int64_t until);
/* Call on finding that much work has built up: a long yield went to its producer, and was no loss.
 */
void async__spin_allow_yields(void);
/* After losing a race for a cache line: leaves it to the winner for a run of turns. */
void async__give_way(void);
/* Lets a moment pass while another thread finishes a step of a few instructions. */
void async__back_off(struct spin *spin);

/* A lock for a few instructions' work. Start it false. */
static inline void spin_lock(atomic_bool *locked)
{
    struct spin spin = {0};
    /* Pairs with the store in spin_unlock. */
    while (atomic_exchange_explicit(locked, true, memory_order_acquire))
        async__back_off(&spin);
}

static inline void spin_unlock(atomic_bool *locked)
{
    atomic_store_explicit(locked, false, memory_order_release);
}

/* Says whether another CPU could be running the thread that a spinner waits for. */
void async__spin_set_cpus(unsigned cpus);

#endif
