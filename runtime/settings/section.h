/* The fields of a struct policy_section, and their defaults. */
#ifndef ASYNCGEN_SETTINGS_SECTION_H
#define ASYNCGEN_SETTINGS_SECTION_H

#include "policy.h"

enum policy_field {
    /* A function inherits these from its executor. */
    POLICY_MAX_RETRIES,
    POLICY_RETRY_DELAY,
    POLICY_RETRY_MULTIPLIER,
    POLICY_RETRY_MAX_DELAY,
    POLICY_RETRY_JITTER,
    POLICY_RETRY_ON,
    POLICY_NO_RETRY_ON,
    POLICY_TIMEOUT,
    /* An executor has these for all its functions together. */
    POLICY_RATE_LIMIT,
    POLICY_RATE_BURST,
    /* Only a function has these. */
    POLICY_CONCURRENCY_LIMIT,
    POLICY_CRON,
    POLICY_UNIQUE,
    POLICY_OPTIONAL,
    POLICY_FIELD_COUNT
};

/* Sets of fields. */
enum {
    POLICY_INHERITED = (1 << POLICY_RATE_LIMIT) - 1,
    POLICY_OF_EXECUTOR = (1 << POLICY_CONCURRENCY_LIMIT) - 1,
    POLICY_OF_FUNCTION = (1 << POLICY_FIELD_COUNT) - 1
};

enum {
    POLICY_AUTO = -1 /* a retry-jitter or retry-max-delay that follows the retry-delay */
};

/* It has every field's default, and gives no field. */
extern const struct policy_section async__default_section;

bool async__section_gives(const struct policy_section *section, enum policy_field field);
/* Copies those of `fields`, a set of bits, that `from` gives. */
void async__section_take(struct policy_section *section, const struct policy_section *from,
                         unsigned fields);
/* Whether the field means the same in both, however it was written. */
bool async__section_agrees(const struct policy_section *a, const struct policy_section *b,
                           enum policy_field field);

#endif
