#include "quantity.h"

#include <inttypes.h>
#include <stdio.h>

#define SECOND INT64_C(1000000000)

/* Lists end with a NULL name. They open with the units that are printed, largest first. */
struct unit {
    const char *name;
    int64_t scale;
};

static const struct unit time_units[] = {
    {"s", SECOND},         {"ms", 1000000},    {"us", 1000},         {"ns", 1},
    {"sec", SECOND},       {"m", 60 * SECOND}, {"min", 60 * SECOND}, {"h", 3600 * SECOND},
    {"d", 86400 * SECOND}, {NULL, 0}};

static const struct unit size_units[] = {{"GB", 1 << 30},  {"MB", 1 << 20},  {"KB", 1 << 10},
                                         {"B", 1},         {"G", 1 << 30},   {"M", 1 << 20},
                                         {"K", 1 << 10},   {"GiB", 1 << 30}, {"MiB", 1 << 20},
                                         {"KiB", 1 << 10}, {"", 1},          {NULL, 0}};

static const struct unit decimal_units[] = {{"", MILLION}, {NULL, 0}};

/* What a rate may be counted in, besides the units of a duration. */
static const struct unit period_units[] = {{"second", SECOND},
                                           {"minute", 60 * SECOND},
                                           {"hour", 3600 * SECOND},
                                           {"day", 86400 * SECOND},
                                           {NULL, 0}};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Moves the leading characters of a kind out of `text`. */
static struct span take(struct span *text, bool (*is_kind)(char))
{
    struct span taken = {text->at, 0};
    while (taken.length < text->length && is_kind(text->at[taken.length]))
        taken.length++;
    *text = async__span_from(*text, taken.length);
    return taken;
}

static bool take_char(struct span *text, char c)
{
    if (!text->length || text->at[0] != c)
        return false;
    *text = async__span_from(*text, 1);
    return true;
}

static bool value_of(struct span digits, int64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, digits.at[i] - '0', value))
            return false;
    return true;
}

enum quantity_status async__parse_integer(struct span text, int64_t *value)
{
    bool negative = !take_char(&text, '+') && take_char(&text, '-');
    struct span digits = take(&text, is_digit);
    if (!digits.length || text.length)
        return QUANTITY_MALFORMED;
    if (!value_of(digits, value))
        return QUANTITY_TOO_LARGE;
    if (negative)
        *value = -*value;
    return QUANTITY_OK;
}

/* The size of the unit with that name, or 0. */
static int64_t scale_of(struct span name, const struct unit *unit)
{
    while (unit->name && !async__same_letters(name, unit->name))
        unit++;
    return unit->scale;
}

/* Moves one number and its unit out of `text`, and adds them to `total`. */
static enum quantity_status add_term(struct span *text, const struct unit *units, int64_t *total)
{
    struct span whole = take(text, is_digit), fraction = {text->at, 0};
    if (take_char(text, '.'))
        fraction = take(text, is_digit);
    if (!whole.length)
        return QUANTITY_MALFORMED;
    take(text, async__is_blank);
    struct span name = take(text, is_letter);
    take(text, async__is_blank);
    int64_t scale = scale_of(name, units);
    if (!scale)
        return name.length || text->length ? QUANTITY_MALFORMED : QUANTITY_NO_UNIT;

    int64_t value, part = 0;
    for (size_t i = fraction.length; i--;)
        part = (part + (fraction.at[i] - '0') * scale) / 10;
    if (!value_of(whole, &value) || __builtin_mul_overflow(value, scale, &value) ||
        __builtin_add_overflow(value, part, &value) || __builtin_add_overflow(*total, value, total))
        return QUANTITY_TOO_LARGE;
    return QUANTITY_OK;
}

enum quantity_status async__parse_duration(struct span text, int64_t *ns)
{
    *ns = 0;
    if (async__same_letters(text, "0"))
        return QUANTITY_OK;
    if (text.length > 2 && async__same_letters((struct span){text.at, 2}, "PT"))
        text = async__span_from(text, 2);
    enum quantity_status status;
    do
        status = add_term(&text, time_units, ns);
    while (status == QUANTITY_OK && text.length);
    return status;
}

enum quantity_status async__parse_size(struct span text, int64_t *bytes)
{
    *bytes = 0;
    enum quantity_status status = add_term(&text, size_units, bytes);
    return text.length ? QUANTITY_MALFORMED : status;
}

enum quantity_status async__parse_decimal(struct span text, int64_t *millionths)
{
    *millionths = 0;
    enum quantity_status status = add_term(&text, decimal_units, millionths);
    return text.length ? QUANTITY_MALFORMED : status;
}

static enum quantity_status parse_period(struct span text, int64_t *ns)
{
    *ns = scale_of(text, time_units);
    if (!*ns)
        *ns = scale_of(text, period_units);
    if (*ns)
        return QUANTITY_OK;
    return text.length ? async__parse_duration(text, ns) : QUANTITY_NO_UNIT;
}

enum quantity_status async__parse_rate(struct span text, int64_t *interval_ns)
{
    struct span calls;
    int64_t count, period;
    async__span_split(&text, '/', &calls);
    enum quantity_status status = async__parse_integer(async__span_trim(calls), &count);
    if (status == QUANTITY_OK)
        status = parse_period(async__span_trim(text), &period);
    if (status != QUANTITY_OK)
        return status;
    if (count < 1 || count > period)
        return QUANTITY_TOO_LARGE;
    *interval_ns = (period - 1) / count + 1;
    return QUANTITY_OK;
}

static struct quantity_text text_of(int64_t value, const struct unit *unit)
{
    struct quantity_text out;
    while (value % unit->scale)
        unit++;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s", value / unit->scale, unit->name);
    return out;
}

struct quantity_text async__duration_text(int64_t ns)
{
    return text_of(ns, time_units);
}

struct quantity_text async__size_text(int64_t bytes)
{
    return text_of(bytes, size_units);
}

struct quantity_text async__decimal_text(int64_t millionths)
{
    struct quantity_text out;
    int length = snprintf(out.text, sizeof out.text, "%" PRId64 ".%06" PRId64, millionths / MILLION,
                          millionths % MILLION);
    while (out.text[length - 1] == '0')
        length--;
    out.text[length - (out.text[length - 1] == '.')] = '\0';
    return out;
}
