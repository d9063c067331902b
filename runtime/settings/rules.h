/* Each type's defaults, and the rules that hold between keys. */
#ifndef ASYNCGEN_SETTINGS_RULES_H
#define ASYNCGEN_SETTINGS_RULES_H

#include "draft.h"

/* Completes a draft with defaults, and reports the rules that it breaks. */
struct executor_values async__draft_finish(struct draft *draft, unsigned cpus,
                                           struct report *report);
/* If the other fields leave this one nothing to do, says what it needs; otherwise NULL. */
const char *async__field_needs(const struct async_config *config, enum field field);

#endif
