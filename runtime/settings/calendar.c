#include "calendar.h"

enum {
    SUNDAY = 0,
    THURSDAY = 4,
    SATURDAY = 6,
    DAYS_IN_400_YEARS = 146097,
    /* The rarest day is 29 February on a given day of the week, which can be 40 years away. */
    MONTHS_SEARCHED = 41 * 12
};

struct month {
    int64_t year;
    int number;        /* from 1 */
    int64_t first_day; /* counted from 1970-01-01 */
};

static bool has(uint64_t set, int number)
{
    return set >> number & 1;
}

static int64_t divide_down(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static bool is_leap(int64_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int length_of(struct month month)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month.number - 1] + (month.number == 2 && is_leap(month.year));
}

static struct month month_after(struct month month)
{
    return (struct month){month.year + (month.number == 12), month.number % 12 + 1,
                          month.first_day + length_of(month)};
}

static struct month month_of(int64_t day)
{
    int64_t cycles = divide_down(day, DAYS_IN_400_YEARS);
    struct month month = {1970 + 400 * cycles, 1, cycles * DAYS_IN_400_YEARS};
    while (month.first_day + 365 + is_leap(month.year) <= day)
        month.first_day += 365 + is_leap(month.year++);
    while (month.first_day + length_of(month) <= day)
        month = month_after(month);
    return month;
}

static int weekday_of(struct month month, int day)
{
    int64_t since_a_sunday = month.first_day + day - 1 + THURSDAY;
    return (int)(since_a_sunday - 7 * divide_down(since_a_sunday, 7));
}

/* The Monday to Friday that is nearest to a day within its month, as a set of one day. */
static uint64_t nearest_weekday(struct month month, int day)
{
    uint64_t same_day = UINT64_C(1) << day;
    switch (weekday_of(month, day)) {
    case SATURDAY:
        return day == 1 ? same_day << 2 : same_day >> 1;
    case SUNDAY:
        return day == length_of(month) ? same_day >> 2 : same_day << 1;
    default:
        return same_day;
    }
}

/* The set of days that the day-of-month field gives in a month. */
static uint64_t days_by_number(const struct cron *cron, struct month month)
{
    int length = length_of(month);
    uint64_t days = cron->days;
    for (int day = 1; day <= length; day++) {
        if (has(cron->days_before_last, length - day))
            days |= UINT64_C(1) << day;
        if (has(cron->nearest_weekdays, day) || (day == length && has(cron->nearest_weekdays, 0)))
            days |= nearest_weekday(month, day);
    }
    return days;
}

/* The set of days that the day-of-week field gives in a month. */
static uint64_t days_by_weekday(const struct cron *cron, struct month month)
{
    int length = length_of(month);
    uint64_t days = 0;
    for (int day = 1; day <= length; day++) {
        uint64_t weekdays = cron->weekdays[(day + 6) / 7];
        if (day + 7 > length)
            weekdays |= cron->weekdays[0];
        if (has(weekdays, weekday_of(month, day)))
            days |= UINT64_C(1) << day;
    }
    return days;
}

static uint64_t days_in(const struct cron *cron, struct month month)
{
    if (!has(cron->months, month.number))
        return 0;
    uint64_t by_number = days_by_number(cron, month), by_weekday = days_by_weekday(cron, month);
    return cron->either_day ? by_number | by_weekday : by_number & by_weekday;
}

/* The first second of a day that matches, from `second` on; or -1. */
static int time_of_day(const struct cron *cron, int second)
{
    while (second < SECONDS_A_DAY) {
        if (!has(cron->hours, second / 3600))
            second += 3600 - second % 3600;
        else if (!has(cron->minutes, second / 60 % 60))
            second += 60 - second % 60;
        else if (!has(cron->seconds, second % 60))
            second++;
        else
            return second;
    }
    return -1;
}

int64_t async__calendar_next(const struct cron *cron, int64_t from)
{
    struct month month = month_of(divide_down(from, SECONDS_A_DAY));
    for (int searched = 0; searched < MONTHS_SEARCHED; searched++, month = month_after(month)) {
        uint64_t days = days_in(cron, month);
        for (int day = 1; days && day <= length_of(month); day++) {
            int64_t midnight = (month.first_day + day - 1) * SECONDS_A_DAY;
            if (!has(days, day) || midnight + SECONDS_A_DAY <= from)
                continue;
            int second = time_of_day(cron, from > midnight ? (int)(from - midnight) : 0);
            if (second >= 0)
                return midnight + second;
        }
    }
    return INT64_MAX;
}
