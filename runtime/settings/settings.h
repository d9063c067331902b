/*
 * Turns the text of settings into values, or into errors that name their place. The runtime and the
 * generator both link this folder. It keeps no state between calls.
 */
#ifndef ASYNCGEN_SETTINGS_H
#define ASYNCGEN_SETTINGS_H

#include "policy.h"

#include <asyncgen/config.h>

#include <stdio.h>

struct settings_source {
    const char *name; /* as messages should call it */
    const char *text;
    size_t length;
};

/* Later members override earlier ones, key by key. */
struct settings_layers {
    /* One for each generated file. They may repeat a key, but only with the same value. */
    const struct settings_source *built_in;
    size_t built_in_count;
    const struct settings_source *file; /* or NULL */
    char *const *environment;           /* "NAME=value" strings ending with NULL; or NULL */
    unsigned cpus;
    const struct marked_function *functions; /* those that the caller knows of; there may be none */
    size_t function_count;
};

enum {
    STORE_MAX_ADDRESS = 4095 /* bytes */
};

/* The keys that only a durable executor has. Times are in ns. */
struct settings_store {
    char *address; /* the settings own it; NULL for any other type */
    int64_t lease, keep_results;
    unsigned max_crashes;
};

struct settings_executor {
    char name[ASYNC_MAX_NAME + 1]; /* as first spelt; letter case does not tell names apart */
    struct async_config config;    /* complete and valid; the callbacks are NULL */
    struct settings_store store;
    struct policy_section policy;
};

struct settings_function {
    char name[POLICY_MAX_NAME + 1];
    bool needs_exact_case; /* it was matched to a known function, so lookups must not fold case */
    struct policy_section policy;
};

struct settings {
    struct settings_executor *executors; /* "default" is always first */
    size_t count;
    struct settings_function *functions;
    size_t function_count;
    /*
     * NULL, or lines of "place: warning: cause" for the caller to show. They tell of sections for
     * functions that it does not know, and of built-in policies that had to be turned off.
     */
    char *warnings;
};

/* Lines of "place: error: cause", with no newline at the end. Too many are cut short, saying so. */
struct settings_errors {
    char text[4096];
};

/* Who is reading the settings. This says whether the list of marked functions is complete. */
enum settings_stage {
    SETTINGS_FOR_RUN,     /* a running program, which may load more functions later */
    SETTINGS_FOR_HEADERS, /* the generator, which may have been given only some of the headers */
    SETTINGS_FOR_PROGRAM  /* a check of all the program's sources */
};

/* These return 0, or ASYNC_ESETTINGS or ASYNC_ENOMEM with `errors` filled and nothing to free. */
int async__settings_resolve_for(enum settings_stage stage, const struct settings_layers *layers,
                                struct settings *settings, struct settings_errors *errors);
/* The same, for a running program. */
int async__settings_resolve(const struct settings_layers *layers, struct settings *settings,
                            struct settings_errors *errors);
/* Reads a file whole. `source->name` is `path`; the caller frees `source->text`. */
int async__settings_read(const char *path, struct settings_source *source,
                         struct settings_errors *errors);
/* Checks a name and a configuration made in code, by the rules that hold for a file. */
int async__settings_check(const char *name, const struct async_config *config,
                          struct settings_errors *errors);

/* Frees what the settings hold, and zeroes them. */
void async__settings_free(struct settings *settings);
/* Copies the executors and function policies that only `more` has. Returns 0 or ASYNC_ENOMEM. */
int async__settings_supplement(struct settings *settings, const struct settings *more);
/*
 * The function's section, over its executor's defaults, over the built-in defaults. It allocates
 * nothing. Either name may be unknown or NULL, and zeroed settings give the defaults. `is_unique`
 * is set only if the executor is durable.
 */
struct settings_policy async__settings_policy(const struct settings *settings, const char *function,
                                              const char *executor);

/* The defaults of a type. The thread name prefix is left empty. */
struct async_config async__settings_defaults(enum async_executor_type type, unsigned cpus);
/* The limit in bytes that `queue_memory` stands for, or ASYNC_UNBOUNDED. */
size_t async__settings_queue_memory(const struct async_config *config);
/* As the settings file spells it. */
const char *async__settings_type_name(enum async_executor_type type);
/* Writes a store's address, with "***" in place of each password. */
void async__settings_write_store(const char *address, FILE *out);
/* Copies valid built-in settings, with stars over the password of each URL in a comment. */
void async__settings_blot_passwords(const struct settings_source *source, char *copy);
/* Whether libasyncgen-durable serves the address: a path, or a postgresql:// or postgres:// URL. */
bool async__store_is_built_in(const char *address);
/* Writes the effective values as a settings file that reads back to them, passwords apart. */
void async__settings_print(const struct settings *settings, FILE *out);
/* Writes an indented line for each policy key that is given to a function or to its executor. */
void async__settings_list(const struct settings *settings, const char *function,
                          const char *executor, FILE *out);

#endif
