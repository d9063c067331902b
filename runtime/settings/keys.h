/* The vocabulary of a settings file: its keys, the fields they set, and the types they suit. */
#ifndef ASYNCGEN_SETTINGS_KEYS_H
#define ASYNCGEN_SETTINGS_KEYS_H

#include "section.h"
#include "spelling.h"

#include <asyncgen/config.h>

/* All that an executor's keys set, apart from policies. */
struct executor_values {
    struct async_config config;
    struct span address; /* it points into the text that gave it */
    async_duration lease, keep_results;
    unsigned max_crashes;
};

/* The members that keys set. They are applied in this order, so each may depend on earlier ones. */
enum field {
    FIELD_TYPE,
    FIELD_STORE,
    FIELD_LEASE,
    FIELD_MAX_CRASHES,
    FIELD_KEEP_RESULTS,
    FIELD_CORE,
    FIELD_MAX,
    FIELD_QUEUE,
    FIELD_MEMORY,
    FIELD_GROWTH,
    FIELD_CORE_TIMEOUT,
    FIELD_KEEP_ALIVE,
    FIELD_PRESTART,
    FIELD_ORDER,
    FIELD_MISSED_RUNS,
    FIELD_POLICY,
    FIELD_BLOCK_TIMEOUT,
    FIELD_PREFIX,
    FIELD_STACK,
    FIELD_PRIORITY,
    FIELD_WAIT,
    FIELD_AWAIT,
    FIELD_COUNT
};

enum syntax {
    SYNTAX_TYPE,
    SYNTAX_ADDRESS,
    SYNTAX_LEASE,
    SYNTAX_CRASHES,
    SYNTAX_THREADS,
    SYNTAX_CAPACITY,
    SYNTAX_DURATION,
    SYNTAX_SECONDS,
    SYNTAX_BOOLEAN,
    SYNTAX_GROWTH,
    SYNTAX_ORDER,
    SYNTAX_MISSED_RUNS,
    SYNTAX_POLICIES,
    SYNTAX_PREFIX,
    SYNTAX_SIZE,
    SYNTAX_MEMORY,
    SYNTAX_PRIORITY
};

struct key {
    const char *name;
    enum field field; /* several keys may set one */
    enum syntax syntax;
    unsigned types;          /* a bit for each enum async_executor_type that takes it */
    const char *spring_name; /* Spring Boot's property, or NULL */
};

/* These three return NULL if there is none. */
const struct key *async__key_find(struct span name);
const struct key *async__key_find_spring(struct span property);
/* The usual key for a field of that type. */
const struct key *async__key_for(enum field field, enum async_executor_type type);

/* The policy key with that name among a set of fields; or POLICY_FIELD_COUNT. */
enum policy_field async__policy_key_find(struct span name, unsigned fields);
const char *async__policy_key_name(enum policy_field field);

/* Of the keys that an executor takes, its policy keys among them. */
const char *async__key_nearest(struct span name);
const char *async__key_nearest_for_function(struct span name);
const char *async__key_nearest_spring(struct span property);
bool async__key_applies(const struct key *key, enum async_executor_type type);

const void *async__field_of(const struct executor_values *values, enum field field);
void async__field_set(struct executor_values *values, enum field field, const void *value);
bool async__field_equal(const struct executor_values *a, const struct executor_values *b,
                        enum field field);

#endif
