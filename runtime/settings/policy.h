/* The policies that settings give to marked functions. */
#ifndef ASYNCGEN_SETTINGS_POLICY_H
#define ASYNCGEN_SETTINGS_POLICY_H

#include "cron.h"

enum {
    POLICY_MAX_CODES = 32,
    POLICY_MAX_NAME = 255, /* bytes in the name of a function that has a section */
    POLICY_MAX_TEXT = 170  /* bytes in a value, so that it can be printed on one line */
};

struct code_list {
    int codes[POLICY_MAX_CODES];
    unsigned count;
};

struct rate {
    int64_t interval; /* between two starts, in ns; 0 if there is no limit */
    unsigned burst;   /* at least 1 */
};

/* Complete, with the defaults filled in. Times are in ns. */
struct settings_policy {
    unsigned max_retries;
    int64_t retry_delay, retry_max_delay;
    double retry_multiplier;      /* at least 1 */
    int64_t retry_jitter;         /* -1 for a fifth of the delay */
    struct code_list retry_on;    /* empty for every code */
    struct code_list no_retry_on; /* this wins */
    int64_t timeout;              /* above 0; INT64_MAX for none */
    unsigned concurrency_limit;   /* 0 for none */
    struct rate rate;             /* the function's own */
    struct rate shared_rate;      /* its executor's */
    bool has_cron;
    struct cron cron;
    char cron_text[POLICY_MAX_TEXT + 1]; /* as it was written */
    bool is_unique;
};

/* The policy keys that the layers gave to one function or executor. */
struct policy_section {
    unsigned given;                /* a bit for each enum policy_field */
    struct settings_policy values; /* only the given members mean anything */
    bool optional;                 /* it is no mistake if nothing marks the function */
    /* The text of these values, for printing. It could not be worked out from the values. */
    struct {
        char retry_on[POLICY_MAX_TEXT + 1], no_retry_on[POLICY_MAX_TEXT + 1];
        char rate[POLICY_MAX_TEXT + 1], cron[POLICY_MAX_TEXT + 1];
    } written;
};

/* What the checks of a policy need to know about a marked function. */
struct marked_function {
    const char *name, *executor;
    size_t parameter_count;
    bool owns_argument; /* it has an ASYNC_OWN parameter, or takes a future */
    bool has_signature; /* it was generated as a durable function */
};

#endif
