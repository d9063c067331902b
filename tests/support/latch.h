/* Waiting without sleeping for a guessed time. Only the watchdog bounds these waits. */
#ifndef TESTS_LATCH_H
#define TESTS_LATCH_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opens for good when its count falls to zero: struct latch done = LATCH(3); */
struct latch {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t count;
};
#define LATCH(count)                                               \
    {                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, count \
    }

void latch_count_down(struct latch *latch);
void latch_wait(struct latch *latch);
/* Counts down, then waits: a barrier for one use. */
void latch_meet(struct latch *latch);

/* Holds the threads that pass it until it is opened: struct gate gate = GATE; */
struct gate {
    pthread_mutex_t lock;
    pthread_cond_t opened, arrived;
    size_t arrivals;
    bool open;
};
#define GATE                                                                                    \
    {                                                                                           \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, false \
    }

void gate_pass(struct gate *gate);
/* Counts as an arrival, but does not wait. */
void gate_arrive(struct gate *gate);
void gate_open(struct gate *gate);
/* Waits until `count` threads in all have reached the gate. */
void gate_await(struct gate *gate, size_t count);
size_t gate_arrivals(struct gate *gate);

/* Polls, for a state that nothing signals, such as a pool's size. */
#define AWAIT(condition) \
    while (!(condition)) \
    sleep_micros(200)

void sleep_micros(long micros);
/* The monotonic clock. */
int64_t now_ns(void);

#endif
