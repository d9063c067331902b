#include "policy_value.h"

#include "codes.h"
#include "keys.h"
#include "quantity.h"
#include "value.h"

#include <limits.h>
#include <string.h>

enum {
    MAX_COUNT = INT32_MAX, /* of retries, or of calls at once */
    MAX_BURST = 1000000,
    MAX_MULTIPLIER = 1000
};

/* Lists of words end with NULL. */
static const char *const off_words[] = {"none", "off", "0", NULL};
static const char *const every_words[] = {"any", "all", NULL};

/* One value being read. */
struct reading {
    enum policy_field field;
    struct span text;
    struct place place;
    struct report *report;
};

static bool refuse(const struct reading *in, const char *cause, const char *detail)
{
    async__report(in->report, in->place, "%s: '%.*s' %s%s", async__policy_key_name(in->field),
                  SPAN_SHOWN(in->text), cause, detail);
    return false;
}

static bool is_one_of(const struct reading *in, const char *const *words)
{
    for (; *words; words++)
        if (async__same_letters(in->text, *words))
            return true;
    return false;
}

static bool is_off(const struct reading *in)
{
    return is_one_of(in, off_words);
}

/* "none" and "off" stand for `least`. */
static bool read_count(const struct reading *in, unsigned least, unsigned most, unsigned *count)
{
    int64_t number = least;
    enum quantity_status status = async__same_letters(in->text, "0") || !is_off(in)
                                      ? async__parse_integer(in->text, &number)
                                      : QUANTITY_OK;
    if (status == QUANTITY_OK && number >= least && number <= most) {
        *count = (unsigned)number;
        return true;
    }
    char range[64];
    snprintf(range, sizeof range, "; give %u to %u", least, most);
    return refuse(in, status == QUANTITY_MALFORMED ? "is not a whole number" : "is out of range",
                  range);
}

static bool read_duration(const struct reading *in, int64_t *ns)
{
    *ns = 0;
    enum quantity_status status = is_off(in) ? QUANTITY_OK : async__parse_duration(in->text, ns);
    switch (status) {
    case QUANTITY_OK:
        return true;
    case QUANTITY_NO_UNIT:
        return refuse(in, "needs a unit: ns, us, ms, s, m, h or d", "");
    case QUANTITY_TOO_LARGE:
        return refuse(in, "is out of range; the longest is 106751d", "");
    default:
        return refuse(in, "is not a duration, such as 500ms, 60s or 5m", "");
    }
}

/* A duration for which 0 and "forever" both mean that there is no limit. */
static bool read_time_limit(const struct reading *in, int64_t *ns)
{
    *ns = 0;
    bool is_valid = async__is_endless(in->text) || read_duration(in, ns);
    if (!*ns)
        *ns = INT64_MAX;
    return is_valid;
}

static bool read_multiplier(const struct reading *in, double *multiplier)
{
    int64_t millionths = MILLION;
    bool is_none = is_off(in) && !async__same_letters(in->text, "0");
    if (!is_none && (async__parse_decimal(in->text, &millionths) != QUANTITY_OK ||
                     millionths < MILLION || millionths > (int64_t)MAX_MULTIPLIER * MILLION))
        return refuse(in, "is not a number from 1 to 1000, such as 2 or 1.5", "");
    *multiplier = (double)millionths / (double)MILLION;
    return true;
}

static bool read_code(const struct reading *in, int *code)
{
    int64_t number;
    enum quantity_status status = async__parse_integer(in->text, &number);
    if (status != QUANTITY_MALFORMED) {
        if (status != QUANTITY_OK || !number || number < INT_MIN || number > INT_MAX)
            return refuse(in, "is not an error code, which is any int but 0", "");
        *code = (int)number;
        return true;
    }
    bool is_negated = in->text.at[0] == '-';
    struct span name = async__span_from(in->text, is_negated);
    *code = is_negated ? -async__code_find(name) : async__code_find(name);
    if (*code)
        return true;
    char cure[96];
    snprintf(cure, sizeof cure, "; the nearest is '%s', and a code of your own is given by number",
             async__code_nearest(name));
    return refuse(in, "is not the name of an error code", cure);
}

/* Keeps the list sorted and free of repeats, so that equal sets are equal lists. */
static bool insert_code(struct code_list *list, int code)
{
    unsigned at = 0;
    while (at < list->count && list->codes[at] < code)
        at++;
    if (at < list->count && list->codes[at] == code)
        return true;
    if (list->count == POLICY_MAX_CODES)
        return false;
    memmove(&list->codes[at + 1], &list->codes[at], (list->count++ - at) * sizeof code);
    list->codes[at] = code;
    return true;
}

static bool read_codes(const struct reading *in, struct code_list *list)
{
    /* An empty list excludes no code, which the two keys spell in opposite ways. */
    bool is_every = is_one_of(in, every_words);
    if (is_every || is_off(in))
        return is_every == (in->field == POLICY_RETRY_ON) ||
               refuse(in, "is not a list of codes; to retry nothing, write max-retries = 0", "");
    struct span rest = in->text, words;
    for (bool has_more = true; has_more;) {
        has_more = async__span_split(&rest, ',', &words);
        struct reading one = *in;
        one.text = async__take_word(&words);
        if (!one.text.length)
            return refuse(in, "has a comma with nothing on one side", "");
        for (; one.text.length; one.text = async__take_word(&words)) {
            int code;
            if (!read_code(&one, &code))
                return false;
            if (!insert_code(list, code))
                return refuse(in, "lists more than 32 codes", "");
        }
    }
    return true;
}

static bool read_rate(const struct reading *in, int64_t *interval)
{
    if (is_off(in) || async__is_endless(in->text))
        return true;
    switch (async__parse_rate(in->text, interval)) {
    case QUANTITY_OK:
        return true;
    case QUANTITY_NO_UNIT:
        return refuse(in, "needs a unit of time, as in 50/s, 100/m or 5/10s", "");
    case QUANTITY_TOO_LARGE:
        return refuse(in, "is out of range; give from 1/106751d to 1000000000/s, or none", "");
    default:
        return refuse(in, "is not a rate: a whole number of calls in a time, ",
                      "such as 50/s, 100/m or 5/10s");
    }
}

static bool read_cron(const struct reading *in, struct settings_policy *values)
{
    struct cron_error error;
    /* Spring turns a schedule off with "-". */
    values->has_cron = !is_off(in) && !async__same_letters(in->text, "-");
    return !values->has_cron ||
           async__cron_parse(in->text.at, in->text.length, &values->cron, &error) ||
           refuse(in, "is not a cron expression: ", error.text);
}

/* Copies a text with one space for each run of blanks, since a variable may hold a newline. */
static bool keep_text(struct span text, char kept[POLICY_MAX_TEXT + 1])
{
    size_t length = 0;
    for (struct span word = async__take_word(&text); word.length; word = async__take_word(&text)) {
        if (length)
            kept[length++] = ' ';
        memcpy(kept + length, word.at, word.length);
        length += word.length;
    }
    kept[length] = '\0';
    return true;
}

static bool is_auto(const struct reading *in, int64_t *ns)
{
    *ns = POLICY_AUTO;
    return async__same_letters(in->text, "auto");
}

static bool read_boolean(const struct reading *in, bool *value)
{
    return async__parse_boolean(in->text, value) || refuse(in, "is not true or false", "");
}

/* `section` starts zeroed. */
static bool read_field(const struct reading *in, struct policy_section *section)
{
    struct settings_policy *values = &section->values;
    switch (in->field) {
    case POLICY_MAX_RETRIES:
        values->max_retries = MAX_COUNT;
        return async__is_endless(in->text) || read_count(in, 0, MAX_COUNT, &values->max_retries);
    case POLICY_RETRY_DELAY:
        return read_duration(in, &values->retry_delay);
    case POLICY_RETRY_MULTIPLIER:
        return read_multiplier(in, &values->retry_multiplier);
    case POLICY_RETRY_MAX_DELAY:
        return is_auto(in, &values->retry_max_delay) ||
               read_time_limit(in, &values->retry_max_delay);
    case POLICY_RETRY_JITTER:
        return is_auto(in, &values->retry_jitter) || read_duration(in, &values->retry_jitter);
    case POLICY_RETRY_ON:
        return read_codes(in, &values->retry_on) && keep_text(in->text, section->written.retry_on);
    case POLICY_NO_RETRY_ON:
        return read_codes(in, &values->no_retry_on) &&
               keep_text(in->text, section->written.no_retry_on);
    case POLICY_TIMEOUT:
        return read_time_limit(in, &values->timeout);
    case POLICY_RATE_LIMIT:
        return read_rate(in, &values->rate.interval) && keep_text(in->text, section->written.rate);
    case POLICY_RATE_BURST:
        return read_count(in, 1, MAX_BURST, &values->rate.burst);
    case POLICY_CONCURRENCY_LIMIT:
        return async__is_endless(in->text) ||
               read_count(in, 0, MAX_COUNT, &values->concurrency_limit);
    case POLICY_CRON:
        return read_cron(in, values) && keep_text(in->text, section->written.cron);
    case POLICY_UNIQUE:
        return is_off(in) || read_boolean(in, &values->is_unique);
    default:
        return read_boolean(in, &section->optional);
    }
}

bool async__policy_parse(enum policy_field field, struct span text, struct policy_section *section,
                         struct place place, struct report *report)
{
    const struct reading in = {field, async__span_trim(text), place, report};
    struct policy_section read = {.given = 1U << field};
    if (!async__value_check_harmless(async__policy_key_name(field), in.text, place, report))
        return false;
    if (in.text.length > POLICY_MAX_TEXT)
        return refuse(&in, "is longer than 170 bytes", "");
    if (!read_field(&in, &read))
        return false;
    async__section_take(section, &read, read.given);
    return true;
}

static struct policy_text plain(const char *text)
{
    struct policy_text out;
    snprintf(out.text, sizeof out.text, "%s", text);
    return out;
}

static struct policy_text count_text(unsigned count)
{
    return plain(async__decimal_text((int64_t)count * MILLION).text);
}

static struct policy_text duration_text(int64_t ns)
{
    return plain(ns == POLICY_AUTO ? "auto" : async__duration_text(ns).text);
}

static struct policy_text time_limit_text(int64_t ns)
{
    return ns == INT64_MAX ? plain("none") : duration_text(ns);
}

struct policy_text async__policy_text(enum policy_field field, const struct policy_section *section)
{
    const struct settings_policy *values = &section->values;
    switch (field) {
    case POLICY_MAX_RETRIES:
        return count_text(values->max_retries);
    case POLICY_RETRY_DELAY:
        return duration_text(values->retry_delay);
    case POLICY_RETRY_MULTIPLIER:
        /* Doubling, adding 1 and halving rounds to the nearest millionth. */
        return plain(
            async__decimal_text(((int64_t)(values->retry_multiplier * 2 * (double)MILLION) + 1) / 2)
                .text);
    case POLICY_RETRY_MAX_DELAY:
        return time_limit_text(values->retry_max_delay);
    case POLICY_RETRY_JITTER:
        return duration_text(values->retry_jitter);
    case POLICY_RETRY_ON:
        return plain(values->retry_on.count ? section->written.retry_on : "any");
    case POLICY_NO_RETRY_ON:
        return plain(values->no_retry_on.count ? section->written.no_retry_on : "none");
    case POLICY_TIMEOUT:
        return time_limit_text(values->timeout);
    case POLICY_RATE_LIMIT:
        return plain(values->rate.interval ? section->written.rate : "none");
    case POLICY_RATE_BURST:
        return count_text(values->rate.burst);
    case POLICY_CONCURRENCY_LIMIT:
        return values->concurrency_limit ? count_text(values->concurrency_limit) : plain("none");
    case POLICY_CRON:
        return plain(values->has_cron ? section->written.cron : "none");
    case POLICY_UNIQUE:
        return plain(values->is_unique ? "true" : "false");
    default:
        return plain(section->optional ? "true" : "false");
    }
}
