#include "policy_draft.h"

#include "keys.h"
#include "policy_value.h"

static void record(struct policy_draft *draft, const char *owner, enum policy_field field,
                   const struct policy_section *value, struct policy_origin origin,
                   struct report *report)
{
    const char *key = async__policy_key_name(field);
    struct policy_origin *earlier = &draft->origins[field];
    bool is_given = async__section_gives(&draft->section, field);
    if (is_given && earlier->source == origin.source) {
        async__report(report, origin.place, "duplicate key: %s of '%s' is already set at %s", key,
                      owner, async__place_text(earlier->place).text);
    } else if (is_given && origin.place.layer == LAYER_BUILT_IN &&
               !async__section_agrees(&draft->section, value, field)) {
        async__report(report, origin.place,
                      "%s = %s for '%s' conflicts with %s = %s at %s; the settings built into one "
                      "program must agree",
                      key, async__policy_text(field, value).text, owner, key,
                      async__policy_text(field, &draft->section).text,
                      async__place_text(earlier->place).text);
    } else {
        async__section_take(&draft->section, value, 1U << field);
        *earlier = origin;
    }
}

void async__policy_draft_set(struct policy_draft *draft, const char *owner, enum policy_field field,
                             struct span text, struct policy_origin origin, struct report *report)
{
    struct policy_section value = {0};
    if (async__policy_parse(field, text, &value, origin.place, report))
        record(draft, owner, field, &value, origin, report);
}

void async__policy_draft_merge(struct policy_draft *draft, const char *owner,
                               const struct policy_draft *later, struct report *report)
{
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
        if (async__section_gives(&later->section, field))
            record(draft, owner, field, &later->section, later->origins[field], report);
}
