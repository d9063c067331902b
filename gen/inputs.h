/* Reading and validating what a command line names, with every error reported. */
#ifndef GEN_INPUTS_H
#define GEN_INPUTS_H

#include "options.h"
#include "settings/settings.h"

struct loaded_settings {
    struct settings_source source; /* its name is NULL if there is no file */
    struct settings values;
};

/* `path` and `environment` may be NULL. False, having reported why, on failure. */
bool load_settings(const char *path, char *const *environment, struct loaded_settings *settings);
/*
 * The headers that compile with `given_flags`, which is a list of struct flag, as a list of struct
 * header. With NULL `executors`, any name passes.
 */
struct list load_headers(const struct options *options, struct list given_flags,
                         const struct settings *executors);

#endif
