/* The rules for an executor that is durable, or that was until a run-time layer changed it. */
#ifndef ASYNCGEN_SETTINGS_DURABLE_H
#define ASYNCGEN_SETTINGS_DURABLE_H

#include "draft.h"

bool async__draft_is_durable(const struct draft *draft);
/* If a later layer gave a durable executor another type, forgets the keys meant for the old one. */
void async__draft_drop_durable_keys(struct draft *draft);
/* Gives a durable executor its store and its default policy. False if there is no memory. */
bool async__draft_finish_durable(const struct executor_values *values,
                                 struct settings_executor *executor);
/*
 * Reports each password in the built-in text that was read last, since the generator copies all of
 * it into the program. `warnings` may be NULL.
 */
void async__drafts_check_passwords(struct drafts *drafts, const struct settings_source *source,
                                   struct report *warnings);

#endif
