/* The rules that hold between an executor's keys, whether a file or a program's code gave them. */
#ifndef ASYNCGEN_SETTINGS_RULES_H
#define ASYNCGEN_SETTINGS_RULES_H

#include "draft.h"

/* A configuration that is being checked. */
struct subject {
    const struct async_config *config;
    const struct given *given; /* for each field; NULL for a struct made in code */
    struct place place;        /* for a struct made in code */
    struct report *report;
};

/* Reports each rule that a complete configuration breaks. */
void async__rules_check(const struct subject *subject);

/* If the other fields leave this one nothing to do, says what it needs; otherwise NULL. */
const char *async__field_needs(const struct async_config *config, enum field field);
/* Whether one key gives both the core size and the maximum size of this type. */
bool async__has_one_size(enum async_executor_type type);
/*
 * Whether it is a pool that would never grow past its core size. A pool grows only when its queue
 * is full, and the default queue hardly ever is. `given` may be NULL.
 */
bool async__never_grows(const struct async_config *config, const struct given *given);
/* The number of policies in its rejection-policy. */
size_t async__chain_length(const struct async_config *config);

struct aside {
    char text[sizeof(struct place_text) + sizeof " (set at )"];
};

/* " (set at file:line)", for a message that names the field. It is "" if no layer gave it. */
struct aside async__set_at(const struct given *given, enum field field);

#endif
