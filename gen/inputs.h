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
/* Reads the settings again, now that the functions are known, and reports unsuitable policies. */
void check_policies(struct loaded_settings *settings, enum settings_stage stage,
                    const struct marked_function *functions, size_t count);
/*
 * The headers that compile with `given_flags`, which is a list of struct flag, as a list of struct
 * header. Their executors and policies are checked against `settings`, unless that is NULL.
 */
struct list load_headers(const struct options *options, struct list given_flags,
                         struct loaded_settings *settings);

#endif
