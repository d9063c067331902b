#include "section.h"

#include <string.h>

const struct policy_section async__default_section = {
    .values = {.retry_delay = 1000000000,
               .retry_max_delay = POLICY_AUTO,
               .retry_multiplier = 2,
               .retry_jitter = POLICY_AUTO,
               .timeout = INT64_MAX,
               .rate.burst = 1,
               .shared_rate.burst = 1},
};

struct member {
    size_t offset, size;
};

#define MEMBER(name) offsetof(struct policy_section, name), sizeof async__default_section.name

/* No value here has padding, and unused codes are 0, so values can be compared as bytes. */
static const struct {
    struct member value, text;
} members[POLICY_FIELD_COUNT] = {
    [POLICY_MAX_RETRIES] = {.value = {MEMBER(values.max_retries)}},
    [POLICY_RETRY_DELAY] = {.value = {MEMBER(values.retry_delay)}},
    [POLICY_RETRY_MULTIPLIER] = {.value = {MEMBER(values.retry_multiplier)}},
    [POLICY_RETRY_MAX_DELAY] = {.value = {MEMBER(values.retry_max_delay)}},
    [POLICY_RETRY_JITTER] = {.value = {MEMBER(values.retry_jitter)}},
    [POLICY_RETRY_ON] = {{MEMBER(values.retry_on)}, {MEMBER(written.retry_on)}},
    [POLICY_NO_RETRY_ON] = {{MEMBER(values.no_retry_on)}, {MEMBER(written.no_retry_on)}},
    [POLICY_TIMEOUT] = {.value = {MEMBER(values.timeout)}},
    [POLICY_RATE_LIMIT] = {{MEMBER(values.rate.interval)}, {MEMBER(written.rate)}},
    [POLICY_RATE_BURST] = {.value = {MEMBER(values.rate.burst)}},
    [POLICY_CONCURRENCY_LIMIT] = {.value = {MEMBER(values.concurrency_limit)}},
    [POLICY_CRON] = {{MEMBER(values.cron)}, {MEMBER(written.cron)}},
    [POLICY_UNIQUE] = {.value = {MEMBER(values.is_unique)}},
    [POLICY_OPTIONAL] = {.value = {MEMBER(optional)}},
};

bool async__section_gives(const struct policy_section *section, enum policy_field field)
{
    return section->given & 1U << field;
}

static void copy(struct policy_section *to, const struct policy_section *from, struct member member)
{
    memcpy((char *)to + member.offset, (const char *)from + member.offset, member.size);
}

void async__section_take(struct policy_section *section, const struct policy_section *from,
                         unsigned fields)
{
    fields &= from->given;
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++) {
        if (fields & 1U << field) {
            copy(section, from, members[field].value);
            copy(section, from, members[field].text);
        }
    }
    if (fields & 1U << POLICY_CRON)
        section->values.has_cron = from->values.has_cron;
    section->given |= fields;
}

bool async__section_agrees(const struct policy_section *a, const struct policy_section *b,
                           enum policy_field field)
{
    struct member value = members[field].value;
    return memcmp((const char *)a + value.offset, (const char *)b + value.offset, value.size) == 0;
}
