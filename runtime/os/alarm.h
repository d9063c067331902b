/*
 * A timer that interrupts the thread that opened it, for watchdog.c. Each back end implements this,
 * and all of it is async-signal-safe.
 */
#ifndef ASYNCGEN_OS_ALARM_H
#define ASYNCGEN_OS_ALARM_H

#include <stdint.h>

/* `ring` is the handler of the signal. Returns a number for the alarm, or -1 if there is none. */
int async__alarm_open(void (*ring)(int signal_number));
/* Has it ring once, after that span. A back end may serve only the alarm that was opened last. */
void async__alarm_set(int alarm, int64_t span);
void async__alarm_close(int alarm);

#endif
