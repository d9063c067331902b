/* The command line. */
#ifndef ASYNCGEN_DURABLE_JOBS_OPTIONS_H
#define ASYNCGEN_DURABLE_JOBS_OPTIONS_H

#include "store/store.h"

/* A bit for each option. */
enum {
    OPTION_STORE = 1 << 8, /* above the characters that getopt_long returns */
    OPTION_WAIT = 1 << 9,
    OPTION_JSON = 1 << 10,
    OPTION_EXECUTOR = 1 << 11,
    OPTION_FUNCTION = 1 << 12,
    OPTION_STATE = 1 << 13,
    OPTION_OLDER_THAN = 1 << 14,
    OPTION_LIMIT = 1 << 15,
    OPTION_ALL = 1 << 16,
    OPTION_FROM = 1 << 17,
    OPTION_HELP = 1 << 18,
    OPTION_VERSION = 1 << 19,

    STORE_OPTIONS = OPTION_STORE | OPTION_WAIT | OPTION_JSON,
    FILTER_OPTIONS = OPTION_EXECUTOR | OPTION_FUNCTION | OPTION_STATE | OPTION_OLDER_THAN
};

struct options {
    const char *command;   /* or NULL */
    const char **operands; /* the other words, each once; the caller frees the array */
    size_t operand_count;
    unsigned given;            /* the bits of the options that were there */
    const char *store;         /* from --store or the environment, or NULL */
    struct call_filter filter; /* it has no id */
    size_t limit;              /* SIZE_MAX if there is none */
    int64_t wait;              /* in microseconds */
    unsigned from;
};

/* Returns false after it has reported what is wrong. */
bool options_parse(int argc, char **argv, struct options *options);
/* The name, without its dashes, of the first of the options that have these bits. */
const char *option_name(unsigned bits);

#endif
