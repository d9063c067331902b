/* What the layers say of one function's or executor's policies, and where they say it. */
#ifndef ASYNCGEN_SETTINGS_POLICY_DRAFT_H
#define ASYNCGEN_SETTINGS_POLICY_DRAFT_H

#include "report.h"
#include "section.h"
#include "spelling.h"

struct policy_origin {
    struct place place;
    unsigned source;
    bool differs_in_case; /* the section spells the function's name in another letter case */
};

struct policy_draft {
    struct policy_section section;
    struct policy_origin origins[POLICY_FIELD_COUNT]; /* of the given fields */
};

/* Records a value for `owner`, or reports why not. Layers must come in order. */
void async__policy_draft_set(struct policy_draft *draft, const char *owner, enum policy_field field,
                             struct span text, struct policy_origin origin, struct report *report);
/* Records every value of `later` in the same way. */
void async__policy_draft_merge(struct policy_draft *draft, const char *owner,
                               const struct policy_draft *later, struct report *report);

#endif
