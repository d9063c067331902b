/* What an executor has if the settings do not say. settings.h declares the defaults of a type. */
#ifndef ASYNCGEN_SETTINGS_DEFAULTS_H
#define ASYNCGEN_SETTINGS_DEFAULTS_H

#include "keys.h"

enum {
    LEAST_DEFAULT_THREADS = 8
};

/* The defaults of the type, together with those of the keys that only a durable executor has. */
struct executor_values async__default_values(enum async_executor_type type, unsigned cpus);

#endif
