/* Finding an executor or a function in resolved settings. */
#ifndef ASYNCGEN_SETTINGS_LOOKUP_H
#define ASYNCGEN_SETTINGS_LOOKUP_H

#include "settings.h"

/*
 * The function's section over what it inherits from its executor. Every field has a value, and
 * `given` has those that either section gave.
 */
struct policy_section async__effective_section(const struct settings *settings,
                                               const char *function, const char *executor);

#endif
