#include "engine/calendar.h"

#include <stdlib.h>

void async__calendar_start_afresh(struct calendar *calendar)
{
    *calendar = (struct calendar){0};
}

int64_t async__calendar_date_at(const struct calendar *calendar, int64_t time)
{
    return calendar->date + (time - calendar->read_at);
}

int64_t async__calendar_time_of(const struct calendar *calendar, int64_t date)
{
    if (date == STORE_NEVER)
        return STORE_NEVER;
    return time_add(calendar->read_at,
                    date > calendar->date ? date - calendar->date : OVERDUE_INTERVAL);
}

bool async__calendar_note(struct calendar *calendar, int64_t date, int64_t began, int64_t tolerance)
{
    int64_t now = time_now(), step = date - async__calendar_date_at(calendar, now);
    bool was_stepped = calendar->date && llabs(step) > tolerance + calendar->took + (now - began);
    *calendar = (struct calendar){date, now, now - began};
    return was_stepped;
}
