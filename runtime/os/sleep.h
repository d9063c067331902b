/* Ways to wait: spinning, futex events and condition variables. Deadlines are from clock.h. */
#ifndef ASYNCGEN_OS_SLEEP_H
#define ASYNCGEN_OS_SLEEP_H

#include "os/clock.h"
#include "os/machine.h"

#include <pthread.h>

/* Bits that any thread may raise and one thread waits for. The top bit is reserved. */
struct event {
    _Atomic uint32_t bits;
};

/* The waiter may free the event as soon as it has seen the bits. */
void async__event_raise(struct event *event, uint32_t bits);
/* Returns the raised bits, and leaves them raised; or 0 at the deadline. Signals do not end it. */
uint32_t async__event_wait(struct event *event, int64_t deadline);
uint32_t async__event_bits(struct event *event);
void async__event_clear(struct event *event, uint32_t bits);

/* One bout of polling. Start it zeroed. */
struct spin {
    unsigned rounds;
    int64_t until;
};

/* Lets a moment pass between two polls, or returns false when it is time to sleep instead. */
bool async__spin(struct spin *spin);
/*
 * Lets time pass, without sleeping, until a moment a few microseconds off, or until `while_set` (if
 * any) is cleared. Returns the time.
 */
int64_t async__linger(int64_t until, const atomic_bool *while_set);
enum {
    SPIN_PAYOFF = 32 /* calls */
};
/* Says that so much work gathered while this thread gave way, so that it should go on doing so. */
void async__spin_paid_off(void);
/* Lets a moment pass while another thread finishes a step of a few instructions. */
void async__back_off(struct spin *spin);
/* Tells the spinners whether another CPU could be running the thread that they wait for. */
void async__spin_set_cpus(unsigned cpus);

void async__condition_init(pthread_cond_t *condition);
/* Returns false at the deadline. */
bool async__condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

#endif
