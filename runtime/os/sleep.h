/* Ways to sleep: events, and the condition variables of condition.h. Deadlines are from clock.h. */
#ifndef ASYNCGEN_OS_SLEEP_H
#define ASYNCGEN_OS_SLEEP_H

#include "os/condition.h"
#include "os/spin.h"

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

/* Polls the event for as long as spinning is worthwhile. Returns its bits, or 0. */
static inline uint32_t event_spin(struct event *event, enum spin_purpose purpose)
{
    uint32_t bits;
    for (struct spin spin = {.purpose = purpose};
         !(bits = async__event_bits(event)) && async__spin(&spin);) {
    }
    return bits;
}

/* Signals do not end this sleep. */
static inline void sleep_until(int64_t deadline)
{
    async__event_wait(&(struct event){0}, deadline);
}

#endif
