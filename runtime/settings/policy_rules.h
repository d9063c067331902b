/* The rules that hold between policies and the marked functions that they are for. */
#ifndef ASYNCGEN_SETTINGS_POLICY_RULES_H
#define ASYNCGEN_SETTINGS_POLICY_RULES_H

#include "draft.h"

/*
 * Reports each broken rule, as an error if it is certain and can be refused at this stage, and
 * otherwise in `warnings`. A policy that only gets a warning is turned off.
 */
void async__policies_check(struct drafts *drafts, enum settings_stage stage,
                           struct report *warnings);

#endif
