/* A cron expression's text, into a struct cron. */
#include "calendar.h"
#include "password.h"
#include "quantity.h"

#include <asyncgen/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum position {
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    MONTH,
    WEEKDAY,
    POSITIONS
};

static const char *const month_names[] = {"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL",
                                          "AUG", "SEP", "OCT", "NOV", "DEC", NULL};
static const char *const weekday_names[] = {"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT", NULL};

static const struct range {
    const char *name;
    int least, most;
    const char *const *words; /* the first stands for `least` */
    const char *expected;
} ranges[POSITIONS] = {
    [SECOND] = {"second", 0, 59, NULL, "0 to 59"},
    [MINUTE] = {"minute", 0, 59, NULL, "0 to 59"},
    [HOUR] = {"hour", 0, 23, NULL, "0 to 23"},
    [DAY] = {"day of the month", 1, 31, NULL, "1 to 31"},
    [MONTH] = {"month", 1, 12, month_names, "1 to 12, or JAN to DEC"},
    [WEEKDAY] = {"day of the week", 0, 7, weekday_names, "0 to 7, or SUN to SAT"},
};

static const struct {
    const char *name, *meaning;
} macros[] = {
    {"@yearly", "0 0 0 1 1 *"}, {"@annually", "0 0 0 1 1 *"}, {"@monthly", "0 0 0 1 * *"},
    {"@weekly", "0 0 0 * * 0"}, {"@daily", "0 0 0 * * *"},    {"@midnight", "0 0 0 * * *"},
    {"@hourly", "0 0 * * * *"},
};

/* One item of a field's list, being read. */
struct item {
    enum position position;
    struct span text;
    struct cron *cron;
    struct cron_error *error;
};

ASYNC_PRINTF(2, 3) static bool fail(struct cron_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    for (char *at = error->text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    return false;
}

static bool refuse(const struct item *item, const char *cause, const char *detail)
{
    return fail(item->error, "the %s '%.*s' %s%s", ranges[item->position].name,
                SPAN_SHOWN(item->text), cause, detail);
}

static bool is_number(struct span text, int least, int most, int *number)
{
    int64_t value;
    if (!text.length || text.at[0] == '+' || text.at[0] == '-' ||
        async__parse_integer(text, &value) != QUANTITY_OK || value < least || value > most)
        return false;
    *number = (int)value;
    return true;
}

static bool read_value(const struct item *item, struct span text, int *value)
{
    const struct range *range = &ranges[item->position];
    for (int i = 0; range->words && range->words[i]; i++) {
        if (async__same_letters(text, range->words[i])) {
            *value = range->least + i;
            return true;
        }
    }
    return is_number(text, range->least, range->most, value) ||
           refuse(item, "is not valid; give ", range->expected);
}

static bool add(uint64_t *set, int number)
{
    *set |= UINT64_C(1) << number;
    return true;
}

static void add_value(const struct item *item, int value)
{
    struct cron *cron = item->cron;
    uint64_t *const sets[] = {&cron->seconds, &cron->minutes, &cron->hours, &cron->days,
                              &cron->months};
    if (item->position != WEEKDAY)
        add(sets[item->position], value);
    else
        for (int week = 1; week <= 5; week++)
            add(&cron->weekdays[week], value % 7);
}

/* Reads "*", "a" or "a-b". With a step, "a" runs to the end of the field's range. */
static bool read_bounds(const struct item *item, struct span text, bool has_step, int *first,
                        int *last)
{
    *first = ranges[item->position].least;
    *last = ranges[item->position].most;
    if (async__same_letters(text, "*"))
        return true;
    if (async__same_letters(text, "?"))
        return item->position == DAY || item->position == WEEKDAY ||
               refuse(item, "is not valid; '?' is only for the two day fields", "");
    struct span start;
    if (!async__span_split(&text, '-', &start)) {
        bool is_valid = read_value(item, start, first);
        *last = has_step ? *last : *first;
        return is_valid;
    }
    if (!read_value(item, start, first) || !read_value(item, text, last))
        return false;
    /* Sunday is both 0 and 7, so it can begin a range or end one. */
    if (item->position == WEEKDAY && *first > *last) {
        if (*last == 0)
            *last = 7;
        else if (*first == 7)
            *first = 0;
    }
    return *first <= *last ||
           refuse(item, "runs backwards; write it as two ranges with a comma between them", "");
}

static bool read_range(const struct item *item)
{
    struct span rest = item->text, bounds;
    bool has_step = async__span_split(&rest, '/', &bounds);
    int first, last, step = 1;
    if (!read_bounds(item, bounds, has_step, &first, &last))
        return false;
    /* A longer step, as in "every 90 minutes", would not do what it seems to say. */
    const struct range *range = &ranges[item->position];
    int longest = range->most - range->least + 1;
    if (has_step && !is_number(rest, 1, longest, &step))
        return fail(item->error, "the %s '%.*s' needs a step from 1 to %d", range->name,
                    SPAN_SHOWN(item->text), longest);
    for (int value = first; value <= last; value += step)
        add_value(item, value);
    return true;
}

/* Whether the text ends with the letter, in either case. `before` gets the rest. */
static bool ends_with(struct span text, const char *letter, struct span *before)
{
    *before = (struct span){text.at, text.length - 1};
    return async__same_letters(async__span_from(text, before->length), letter);
}

static bool read_day(const struct item *item)
{
    struct cron *cron = item->cron;
    struct span rest = item->text, before;
    int number = 0;
    if (async__same_letters(rest, "LW"))
        return add(&cron->nearest_weekdays, 0);
    if (ends_with(rest, "W", &before))
        return read_value(item, before, &number) && add(&cron->nearest_weekdays, number);
    bool has_offset = async__span_split(&rest, '-', &before);
    if (!async__same_letters(before, "L"))
        return read_range(item);
    if (has_offset && !is_number(rest, 1, 30, &number))
        return refuse(item, "is not valid; give L-1 to L-30", "");
    return add(&cron->days_before_last, number);
}

static bool read_weekday(const struct item *item)
{
    struct span rest = item->text, day;
    int weekday = 0, week = 0;
    if (async__span_split(&rest, '#', &day)) {
        if (!is_number(rest, 1, 5, &week))
            return refuse(item, "needs a number from 1 to 5 after '#'", "");
    } else if (!ends_with(item->text, "L", &day)) {
        return read_range(item);
    } else if (!day.length) {
        return refuse(item, "needs a day before it, as in FRIL for the last Friday", "");
    }
    return read_value(item, day, &weekday) && add(&item->cron->weekdays[week], weekday % 7);
}

static bool read_item(const struct item *item)
{
    switch (item->position) {
    case DAY:
        return read_day(item);
    case WEEKDAY:
        return read_weekday(item);
    default:
        return read_range(item);
    }
}

static bool read_field(struct item field)
{
    struct span rest = field.text;
    for (bool has_more = true; has_more;) {
        struct item item = field;
        has_more = async__span_split(&rest, ',', &item.text);
        if (!item.text.length)
            return refuse(&field, "has a comma with nothing on one side", "");
        if (!read_item(&item))
            return false;
    }
    return true;
}

/* crontab's test of whether a day field is restricted. */
static bool is_restricted(struct span field)
{
    return field.at[0] != '*' && field.at[0] != '?';
}

static bool read_fields(struct span text, struct cron *cron, struct cron_error *error)
{
    size_t count = 0;
    for (struct span rest = text; async__take_word(&rest).length;)
        count++;
    if (count != POSITIONS && count != POSITIONS - 1)
        return fail(error,
                    "it has %zu field%s; give six (second, minute, hour, day of the month, month, "
                    "day of the week), or five without the second",
                    count, count == 1 ? "" : "s");

    bool is_crontab = count < POSITIONS;
    struct span fields[POSITIONS];
    for (enum position at = SECOND; at < POSITIONS; at++) {
        fields[at] = at == SECOND && is_crontab ? async__span("0") : async__take_word(&text);
        if (!read_field((struct item){at, fields[at], cron, error}))
            return false;
    }
    cron->either_day = is_crontab && is_restricted(fields[DAY]) && is_restricted(fields[WEEKDAY]);
    return async__calendar_next(cron, 0) != INT64_MAX ||
           fail(error, "it never fires, because none of its months has such a day");
}

bool async__cron_parse(const char *text, size_t length, struct cron *cron, struct cron_error *error)
{
    struct span expression = async__span_trim((struct span){text, length});
    *cron = (struct cron){0};
    error->text[0] = '\0';
    if (!expression.length || expression.at[0] != '@')
        return read_fields(expression, cron, error);
    for (size_t i = 0; i < sizeof macros / sizeof *macros; i++)
        if (async__same_letters(expression, macros[i].name))
            return read_fields(async__span(macros[i].meaning), cron, error);
    return fail(error,
                "'%.*s' is not one of: @yearly, @annually, @monthly, @weekly, @daily, @midnight, "
                "@hourly",
                SPAN_SHOWN(expression));
}

bool async__cron_equal(const struct cron *a, const struct cron *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
