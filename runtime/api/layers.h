/* Gathering the layers of settings. Everything here needs the registry's lock. */
#ifndef ASYNCGEN_API_LAYERS_H
#define ASYNCGEN_API_LAYERS_H

#include "settings/settings.h"

#include <asyncgen/stub.h>

/* The variables that are not keys of an executor. */
struct switches {
    bool force_sync, timing, origins;
    const char *trace; /* or NULL */
    size_t trace_limit;
};

/* What one reading of the layers found. */
struct reading {
    struct settings settings;
    struct switches switches;
    struct settings_source file; /* its text is NULL if there is none */
    char *path;                  /* of that file, or NULL */
    bool has_errors;             /* so some layer was left out */
    bool lacks_run_time_layer;   /* the run-time file or the environment was left out */
    struct settings_errors errors;
};

enum {
    LAYERS_STRICT = 1,   /* a bad layer is an error, and is not just left out */
    LAYERS_SAME_FILE = 2 /* the run-time file as it was last kept, not as it is now */
};

/* True if the module is new, and brings functions or a settings text that no other has. */
bool async__layers_add(struct async_module *module);
/* `path` is NULL, or stands in for ASYNC_SETTINGS. On an error, `reading->errors` says why. */
int async__layers_read(struct reading *reading, const char *path, unsigned how);
/* Makes the reading's settings those that are in force. */
void async__layers_enact(struct reading *reading);
const struct settings *async__layers_settings(void);
/* False if those lack the run-time file or the variables, because of an error there. */
bool async__layers_are_whole(void);
/* The first of the registered modules, or NULL. */
const struct async_module *async__layers_modules(void);
/* After a successful read. With `keep`, its run-time file becomes the current one. */
void async__layers_finish(struct reading *reading, bool keep);
/* Forgets the settings, the run-time file and its path. */
void async__layers_reset(void);

#endif
