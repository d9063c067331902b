/* Finding an executor or a function in resolved settings. */
#ifndef ASYNCGEN_SETTINGS_LOOKUP_H
#define ASYNCGEN_SETTINGS_LOOKUP_H

#include "settings.h"

/* These return NULL if there is none. Letter case matters only in a function's name. */
struct settings_executor *async__executor_named(const struct settings *settings, const char *name);
struct settings_function *async__function_named(const struct settings *settings, const char *name);

/* The policy keys in that name's own section. There are none if the name is unknown or NULL. */
const struct policy_section *async__function_section(const struct settings *settings,
                                                     const char *name);
const struct policy_section *async__executor_section(const struct settings *settings,
                                                     const char *name);

#endif
