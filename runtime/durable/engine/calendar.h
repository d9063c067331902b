/* What the engine knows of the store's clock, which it reads in each turn. */
#ifndef ASYNCGEN_DURABLE_ENGINE_CALENDAR_H
#define ASYNCGEN_DURABLE_ENGINE_CALENDAR_H

#include "engine/time.h"

struct calendar {
    int64_t date;    /* in the last turn, or 0 */
    int64_t read_at; /* when that turn ended */
    int64_t took;    /* how long it took, and so how far `date` may be behind */
};

void async__calendar_start_afresh(struct calendar *calendar);
/* The date that the store's clock should have reached by a time. */
int64_t async__calendar_date_at(const struct calendar *calendar, int64_t time);
/* When to take a turn for something that is due on a date. */
int64_t async__calendar_time_of(const struct calendar *calendar, int64_t date);
/* After a turn. Returns whether the clock has been stepped by more than `tolerance`. */
bool async__calendar_note(struct calendar *calendar, int64_t date, int64_t began,
                          int64_t tolerance);

#endif
