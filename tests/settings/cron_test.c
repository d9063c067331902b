/* Cron expressions, and when they fire. */
#include "harness.h"
#include "settings/cron.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static void use_zone(const char *zone)
{
    setenv("TZ", zone, 1);
    tzset();
}

static struct cron parsed(const char *text)
{
    struct cron cron;
    struct cron_error error;
    bool is_valid = async__cron_parse(text, strlen(text), &cron, &error);
    if (!is_valid)
        printf("\n%s: %s\n", text, error.text);
    CU_ASSERT_FATAL(is_valid);
    return cron;
}

static bool is_refused(const char *text, const char *part)
{
    struct cron cron;
    struct cron_error error;
    if (!async__cron_parse(text, strlen(text), &cron, &error) && strstr(error.text, part))
        return true;
    printf("\n%s\nwanted: %s\ngot: %s\n", text, part, error.text);
    return false;
}

static bool mean_the_same(const char *first, const char *second)
{
    struct cron a = parsed(first), b = parsed(second);
    return async__cron_equal(&a, &b);
}

static int64_t utc(const char *text)
{
    struct tm fields = {0};
    CU_ASSERT_PTR_NOT_NULL(strptime(text, "%Y-%m-%d %H:%M", &fields));
    return timegm(&fields);
}

/* Whether the firings after a time in UTC, each in the local `format`, begin with `expected`. */
static bool fires(const char *text, const char *after, const char *format, const char *expected)
{
    struct cron cron = parsed(text);
    char actual[256] = "";
    time_t instant = utc(after);
    for (size_t used = 0; used < strlen(expected); used = strlen(actual)) {
        struct tm local;
        instant = async__cron_next(&cron, instant);
        if (used)
            actual[used++] = ' ';
        if (!localtime_r(&instant, &local) ||
            !strftime(actual + used, sizeof actual - used, format, &local))
            break;
    }
    if (strcmp(actual, expected) != 0)
        printf("\n%s\nwanted: %s\ngot: %s\n", text, expected, actual);
    return strcmp(actual, expected) == 0;
}

#define ASSERT_DAYS(text, expected) CU_ASSERT(fires(text, "2026-12-31 12:00", "%m-%d", expected))
#define ASSERT_TIMES(text, after, expected) CU_ASSERT(fires(text, after, "%d/%R%z", expected))

TEST(firings_agree_with_spring_and_croniter)
{
    FILE *table = fopen("tests/settings/cron.tsv", "r");
    CU_ASSERT_PTR_NOT_NULL_FATAL(table);
    char line[256];
    unsigned rows = 0;
    while (table && fgets(line, sizeof line, table)) {
        char *rest = line;
        const char *text = strsep(&rest, "\t");
        if (!rest || strcmp(text, "expression") == 0)
            continue;
        struct cron cron = parsed(text);
        use_zone(strsep(&rest, "\t"));
        int64_t instant = strtoll(rest, &rest, 10);
        for (int i = 0; i < 3; i++) {
            int64_t expected = strtoll(rest, &rest, 10);
            if (async__cron_next(&cron, instant) != expected)
                printf("\n%s is wrong after %lld\n", text, (long long)instant);
            CU_ASSERT_EQUAL(async__cron_next(&cron, instant), expected);
            instant = expected;
        }
        rows++;
    }
    CU_ASSERT(table && fclose(table) == 0);
    CU_ASSERT_EQUAL(rows, 194);
}

TEST(an_expression_has_many_spellings)
{
    static const char *const pairs[][2] = {
        {"@yearly", "0 0 0 1 1 *"},
        {"@ANNUALLY", "0 0 1 jan ?"},
        {"@monthly", "0 0 1 * *"},
        {"@weekly", "0 0 0 ? * 7"},
        {" @daily\n", "0 0 * * *"},
        {"@midnight", "@daily"},
        {"@hourly", "0 */60 * * * *"},
        {"\t0  00\xc2\xa0"
         "09 * * Mon-Fri ",
         "0 9 * * 1,2,3,4,5"},
        {"0 0 * * SAT-SUN", "0 0 * * 0,6"},
        {"0 0 * * 7-2", "0 0 * * SUN-TUE"},
        {"0 0 * * MON-SUN", "0 0 * * *"},
        {"0 0 * * 0-0", "0 0 * * 7-7"},
        {"10/20 * * * *", "10,30,50 * * * *"},
        {"0 0 0 */10 */5 *", "0 0 0 1,11,21,31 JAN,JUN,NOV *"},
        {"0 0 0 * * 7l", "0 0 0 * * SUNL"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        CU_ASSERT(mean_the_same(pairs[i][0], pairs[i][1]));
    CU_ASSERT_FALSE(mean_the_same("0 0 13 * FRI", "0 0 0 13 * FRI"));
}

TEST(a_bad_expression_is_told_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"", "it has 0 fields"},
        {"* * * *", "it has 4 fields; give six"},
        {"0 0 0 * * * 2027", "it has 7 fields"},
        {"@reboot", "'@reboot' is not one of: @yearly"},
        {"60 * * * * *", "the second '60' is not valid; give 0 to 59"},
        {"60 * * * *", "the minute '60'"},
        {"0 24 * * *", "the hour '24'"},
        {"0 0 0 * *", "the day of the month '0'"},
        {"0 0 * 13 *", "the month '13' is not valid; give 1 to 12, or JAN to DEC"},
        {"0 0 * * 8", "the day of the week '8'"},
        {"0 0 * * MONDAY", "SUN to SAT"},
        {"-1 * * * *", "the minute '-1'"},
        {"1- * * * *", "the minute '1-'"},
        {"99999999999999999999 * * * *", "give 0 to 59"},
        {"0 22-2 * * *", "runs backwards"},
        {"0 0 * * FRI-MON", "runs backwards"},
        {"*/0 * * * *", "needs a step from 1 to 60"},
        {"*/90 * * * *", "needs a step from 1 to 60"},
        {"*/ * * * *", "needs a step"},
        {"1,,2 * * * *", "'1,,2' has a comma with nothing"},
        {"? * * * *", "only for the two day fields"},
        {"0 0 L-31 * *", "L-1 to L-30"},
        {"0 0 32W * *", "give 1 to 31"},
        {"0 0 W * *", "give 1 to 31"},
        {"0 0 * * L", "needs a day before it"},
        {"0 0 * * MON#6", "from 1 to 5 after '#'"},
        {"0 0 30 2 *", "never fires"},
        {"0 0 0 1 * MON#2", "never fires"},
        {"\x1b * * * *", "the minute '?'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CU_ASSERT(is_refused(cases[i][0], cases[i][1]));
}

/* 1 January 2027 is a Friday. */
TEST(days_are_counted_from_either_end_of_the_month)
{
    use_zone("UTC");
    ASSERT_DAYS("0 0 0 L * *", "01-31 02-28 03-31 04-30");
    ASSERT_DAYS("0 0 0 L-3 * *", "01-28 02-25 03-28");
    ASSERT_DAYS("0 0 0 L-30 * *", "01-01 03-01 05-01");
    ASSERT_DAYS("0 0 0 1,L 2 *", "02-01 02-28 02-01 02-29");
    ASSERT_DAYS("0 0 0 LW * *", "01-29 02-26 03-31");
    ASSERT_DAYS("0 0 0 15W 5,8,9 *", "05-14 08-16 09-15");
    ASSERT_DAYS("0 0 0 1W 5 *", "05-03");
    ASSERT_DAYS("0 0 0 31W * *", "01-29 03-31 05-31 07-30");
    ASSERT_DAYS("0 0 0 ? * FRIL", "01-29 02-26 03-26 04-30");
    ASSERT_DAYS("0 0 0 ? * 1#1,FRI#2", "01-04 01-08 02-01 02-12");
    ASSERT_DAYS("0 0 0 ? * FRI#5", "01-29 04-30 07-30");
}

TEST(six_fields_need_both_days_and_five_need_either)
{
    use_zone("UTC");
    ASSERT_DAYS("0 0 0 13 * FRI", "08-13 10-13");
    ASSERT_DAYS("0 0 13 * FRI", "01-01 01-08 01-13 01-15");
    ASSERT_DAYS("0 0 */2 * FRI", "01-01 01-15 01-29 02-05");
    ASSERT_DAYS("0 0 30 2 MON", "02-01 02-08");
}

TEST(rare_days_and_the_ends_of_time)
{
    use_zone("Europe/Berlin");
    CU_ASSERT(fires("0 0 0 29 2 SUN", "2088-03-01 00:00", "%F", "2128-02-29"));
    CU_ASSERT(fires("@yearly", "1968-06-01 00:00", "%F", "1969-01-01 1970-01-01"));
    struct cron yearly = parsed("@yearly");
    CU_ASSERT_EQUAL(async__cron_next(&yearly, INT64_MAX), INT64_MAX);
    CU_ASSERT(async__cron_next(&yearly, INT64_MIN) < 0);
    CU_ASSERT_EQUAL(async__cron_next(&(struct cron){0}, 0), INT64_MAX);
}

TEST(a_skipped_time_runs_once_straight_after_the_gap)
{
    use_zone("America/New_York");
    ASSERT_TIMES("30 2 * * *", "2027-03-13 00:00", "13/02:30-0500 14/03:00-0400 15/02:30-0400");
    ASSERT_TIMES("0,30 2,3 * * *", "2027-03-14 00:00", "14/03:00-0400 14/03:30-0400 15/02:00-0400");
    ASSERT_TIMES("30 * * * *", "2027-03-14 06:00", "14/01:30-0500 14/03:00-0400 14/03:30-0400");
    ASSERT_TIMES("30 2 14 3 *", "2026-12-01 00:00", "14/03:00-0400 14/02:30-0400");
    use_zone("America/Havana"); /* at midnight */
    ASSERT_TIMES("@daily", "2018-03-10 12:00", "11/01:00-0400 12/00:00-0400");
    use_zone("Pacific/Apia"); /* a whole day */
    ASSERT_TIMES("0 12 * * *", "2011-12-29 12:00", "29/12:00-1000 31/00:00+1400 31/12:00+1400");
}

TEST(a_repeated_time_runs_once_unless_every_hour_is_named)
{
    use_zone("America/New_York");
    ASSERT_TIMES("30 1 * * *", "2027-11-07 00:00", "07/01:30-0400 08/01:30-0500");
    ASSERT_TIMES("30 1 * * *", "2027-11-07 06:10", "08/01:30-0500");
    ASSERT_TIMES("0 1,2 * * *", "2027-11-07 00:00", "07/01:00-0400 07/02:00-0500");
    ASSERT_TIMES("@hourly", "2027-11-07 04:30", "07/01:00-0400 07/01:00-0500 07/02:00-0500");
    ASSERT_TIMES("* * * * *", "2027-11-07 05:58", "07/01:59-0400 07/01:00-0500 07/01:01-0500");
    use_zone("Australia/Lord_Howe"); /* by half an hour */
    ASSERT_TIMES("45 1 * * *", "2027-04-03 12:00", "04/01:45+1100 05/01:45+1030");
}

/* The rules for clock changes again, as a walk over every quarter of an hour. */
static bool agrees_with_a_walk(const char *text, int hour, int minute, time_t from)
{
    const time_t step = 900, day = 86400;
    struct cron cron = parsed(text);
    time_t latest_wall = 0, due = 0;
    for (time_t instant = from; instant < from + 4 * day; instant += step) {
        struct tm local;
        localtime_r(&instant, &local);
        time_t wall = instant + local.tm_gmtoff;
        bool is_due = hour < 0 && local.tm_min == minute;
        for (time_t at = latest_wall ? latest_wall + step : wall; at <= wall; at += step)
            is_due |= at / 60 % 60 == minute && (hour < 0 || at / 3600 % 24 == hour);
        latest_wall = wall > latest_wall ? wall : latest_wall;
        if (due && (is_due != (due == instant) || async__cron_next(&cron, instant - 1) != due))
            return false;
        due = async__cron_next(&cron, instant);
    }
    return true;
}

TEST(firings_near_a_change_do_not_depend_on_where_the_search_starts)
{
    static const char *const changes[][2] = {
        {"Europe/Berlin", "2027-03-26 00:00"},       {"Europe/Berlin", "2027-10-29 00:00"},
        {"Australia/Lord_Howe", "2027-04-01 00:00"}, {"Australia/Lord_Howe", "2027-10-01 00:00"},
        {"America/Sao_Paulo", "2018-02-16 00:00"},   {"Pacific/Apia", "2011-12-28 00:00"},
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        use_zone(changes[i][0]);
        time_t from = utc(changes[i][1]);
        CU_ASSERT(agrees_with_a_walk("15 2 * * *", 2, 15, from));
        CU_ASSERT(agrees_with_a_walk("45 1 * * *", 1, 45, from));
        CU_ASSERT(agrees_with_a_walk("0 23 * * *", 23, 0, from));
        CU_ASSERT(agrees_with_a_walk("30 * * * *", -1, 30, from));
    }
}
