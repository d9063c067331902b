/* A descriptor with which one thread ends another's wait. Each back end implements this. */
#ifndef ASYNCGEN_DURABLE_OS_BUZZER_H
#define ASYNCGEN_DURABLE_OS_BUZZER_H

#include <stdint.h>

struct buzzer {
    int heard, pressed; /* descriptors, which may be the same; or -1 */
};
#define NO_BUZZER ((struct buzzer){-1, -1})

/* Returns 0 or an errno value. */
int async__buzzer_open(struct buzzer *buzzer);
void async__buzzer_close(struct buzzer buzzer);
/* It must not be pressed again until it has been answered. */
void async__buzzer_press(struct buzzer buzzer);
/* Blocks until it has been pressed, and resets it. */
void async__buzzer_answer(struct buzzer buzzer);
/*
 * Returns when it has been pressed, when `descriptor` is readable, or after that many microseconds,
 * which are at most LONGEST_WAIT. `descriptor` may be -1.
 */
void async__buzzer_wait(struct buzzer buzzer, int descriptor, int64_t span);

#endif
