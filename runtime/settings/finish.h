/* Turning an executor's draft into its complete values. */
#ifndef ASYNCGEN_SETTINGS_FINISH_H
#define ASYNCGEN_SETTINGS_FINISH_H

#include "draft.h"

/* Completes a draft with defaults, and reports the rules that it breaks. */
struct executor_values async__draft_finish(struct draft *draft, unsigned cpus,
                                           struct report *report);

#endif
