/* A key's value, to and from text. */
#ifndef ASYNCGEN_SETTINGS_VALUE_H
#define ASYNCGEN_SETTINGS_VALUE_H

#include "keys.h"
#include "report.h"

enum {
    SETTINGS_MAX_QUEUE = INT32_MAX,
    SETTINGS_MAX_CRASHES = 1000,
    SETTINGS_MIN_MEMORY = 1 << 10,
    SETTINGS_MIN_STACK = 64 << 10,
    SETTINGS_MAX_STACK = 1 << 30,
    SETTINGS_MIN_PRIORITY = -20,
    SETTINGS_MAX_PRIORITY = 19
};

struct value_text {
    char text[ASYNC_MAX_PREFIX + sizeof "\"\""];
};

/* Sets the key's field of `values`; or reports why not and returns false. */
bool async__value_parse(const struct key *key, struct span text, struct executor_values *values,
                        struct place place, struct report *report);
/* The key's field of `values`, as a file would give it. A store's address may be cut short. */
struct value_text async__value_text(const struct key *key, const struct executor_values *values);
/*
 * Reports a value that looks like a store's address, and returns false. It comes before a value is
 * split into words, since a message about one word could not tell that it is part of a password.
 */
bool async__value_check_harmless(const char *key, struct span text, struct place place,
                                 struct report *report);
/* False if the text is not one of the words for true and false. */
bool async__parse_boolean(struct span text, bool *value);
/* Whether the text is one of the words for "no limit", such as "forever". */
bool async__is_endless(struct span text);
const char *async__policy_name(enum async_policy policy);

#endif
