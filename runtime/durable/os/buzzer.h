/*
 * A buzzer lets one thread wake another that is waiting in poll. It is an eventfd on Linux, and a
 * pipe in the POSIX back end.
 */
#ifndef ASYNCGEN_DURABLE_OS_BUZZER_H
#define ASYNCGEN_DURABLE_OS_BUZZER_H

#include <stdint.h>

struct buzzer {
    int heard;   /* the descriptor to poll and read, or -1 if the buzzer is not open */
    int pressed; /* the descriptor to write to, which may be the same one */
};
#define NO_BUZZER ((struct buzzer){-1, -1})

/* Returns 0 or an errno value. */
int async__buzzer_open(struct buzzer *buzzer);
void async__buzzer_close(struct buzzer buzzer);
/* Makes the buzzer readable. Do not press it again until it has been answered. */
void async__buzzer_press(struct buzzer buzzer);
/* Blocks until the buzzer has been pressed, and then resets it. */
void async__buzzer_answer(struct buzzer buzzer);
/*
 * Returns when the buzzer has been pressed, when `descriptor` is readable, or after `span`
 * microseconds. `descriptor` may be -1, and `span` must not be more than LONGEST_WAIT.
 */
void async__buzzer_wait(struct buzzer buzzer, int descriptor, int64_t span);

#endif
