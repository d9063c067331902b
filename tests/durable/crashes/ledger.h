/*
 * The ledger is the file `ledger` in the working folder. Every process appends to it, so the order
 * of its lines is the order of the events. audit.sql says what the events and their columns mean.
 */
#ifndef LEDGER_H
#define LEDGER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Adds a line about this process. A NULL `name` or `id` is written as "-". */
void ledger_note(const char *event, const char *name, const char *id, long number);
void ledger_note_process(const char *event, pid_t process);
long ledger_length(void);

/* By the monotonic clock, which all the processes share. */
int64_t now_in_ns(void);
void pause_ms(int ms);
/* Whether a script has made the file `release-PID` for this process. Exits if the test is over. */
bool is_released(void);

#endif
