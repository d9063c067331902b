/* Finding an executor or a function in resolved settings. */
#ifndef ASYNCGEN_SETTINGS_LOOKUP_H
#define ASYNCGEN_SETTINGS_LOOKUP_H

#include "settings.h"

/* What the settings give to that name itself. It gives nothing if the name is unknown or NULL. */
const struct policy_section *async__function_section(const struct settings *settings,
                                                     const char *name);
const struct policy_section *async__executor_section(const struct settings *settings,
                                                     const char *name);

#endif
