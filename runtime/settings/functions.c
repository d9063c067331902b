#include "functions.h"

#include <stdlib.h>
#include <string.h>

/* Compilers also take '$' and the letters of other alphabets. */
static bool may_be_in_identifier(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || (unsigned char)c > 0x7f;
}

bool async__is_identifier(struct span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!may_be_in_identifier(name.at[i]))
            return false;
    /* The bytes of a no-break space would pass for a letter. */
    struct span rest = name;
    return name.length && (name.at[0] < '0' || name.at[0] > '9') &&
           async__take_word(&rest).length == name.length;
}

struct function_draft *async__function_find(const struct function_list *list, struct span name)
{
    for (size_t i = 0; i < list->count; i++)
        if (async__same_bytes(name, list->items[i].name))
            return &list->items[i];
    return NULL;
}

const struct marked_function *async__marked_find(const struct function_drafts *drafts,
                                                 struct span name)
{
    for (size_t i = 0; i < drafts->marked_count; i++)
        if (async__same_bytes(name, drafts->marked[i].name))
            return &drafts->marked[i];
    return NULL;
}

struct function_draft *async__function_add(struct function_list *list, struct span name,
                                           struct place place, struct report *report)
{
    if (name.length > POLICY_MAX_NAME) {
        async__report(report, place, "the function's name '%.*s' is longer than %d bytes",
                      SPAN_SHOWN(name), POLICY_MAX_NAME);
        return NULL;
    }
    if (list->count == SETTINGS_MAX_FUNCTIONS) {
        async__report(report, place, "more than %d functions", SETTINGS_MAX_FUNCTIONS);
        report->full = true;
        return NULL;
    }
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 4;
        struct function_draft *items = realloc(list->items, capacity * sizeof *items);
        if (!items) {
            async__report_no_memory(report, place);
            return NULL;
        }
        list->items = items;
        list->capacity = capacity;
    }
    struct function_draft *draft = &list->items[list->count++];
    *draft = (struct function_draft){.place = place};
    memcpy(draft->name, name.at, name.length);
    return draft;
}

struct function_draft *async__function_mention(struct function_drafts *drafts, struct span name,
                                               struct place place)
{
    if (!async__is_identifier(name)) {
        async__report(drafts->report, place, "the function's name '%.*s' is not a C identifier",
                      SPAN_SHOWN(name));
        return NULL;
    }
    struct function_draft *draft = async__function_find(&drafts->mentions, name);
    return draft ? draft : async__function_add(&drafts->mentions, name, place, drafts->report);
}

/* A search for the one name that a mention can stand for when letter case is ignored. */
struct search {
    const struct function_drafts *drafts;
    const struct function_draft *mention;
    unsigned source;
    const char *found;
    bool is_ambiguous;
};

/* A file gives one section to each function, but variables may spell one name in several ways. */
static bool is_taken(const struct search *search, struct span name)
{
    const struct function_draft *bound = async__function_find(&search->drafts->bound, name);
    return search->mention->place.layer != LAYER_ENVIRONMENT &&
           (async__function_find(&search->drafts->mentions, name) ||
            (bound && bound->source == search->source));
}

static void consider(struct search *search, const char *name)
{
    if (!async__same_letters(async__span(search->mention->name), name) ||
        is_taken(search, async__span(name)))
        return;
    search->is_ambiguous |= search->found && strcmp(search->found, name) != 0;
    search->found = name;
}

/* The name of the function that a mention stands for, which is its own if there is no better. */
static const char *meaning_of(const struct function_drafts *drafts,
                              const struct function_draft *mention, unsigned source)
{
    struct span name = async__span(mention->name);
    struct search search = {.drafts = drafts, .mention = mention, .source = source};
    if (async__marked_find(drafts, name))
        return mention->name;
    for (size_t i = 0; i < drafts->marked_count; i++)
        consider(&search, drafts->marked[i].name);
    /* A later layer can tune the section of a function that is not known yet. */
    if (!search.found && mention->place.layer != LAYER_BUILT_IN &&
        !async__function_find(&drafts->bound, name))
        for (size_t i = 0; i < drafts->bound.count; i++)
            consider(&search, drafts->bound.items[i].name);
    return search.found && !search.is_ambiguous ? search.found : mention->name;
}

void async__functions_bind(struct function_drafts *drafts, unsigned source)
{
    for (size_t i = 0; i < drafts->mentions.count && !drafts->report->full; i++) {
        struct function_draft *mention = &drafts->mentions.items[i];
        struct span name = async__span(meaning_of(drafts, mention, source));
        for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
            mention->policy.origins[field].differs_in_case = name.at != mention->name;
        struct function_draft *draft = async__function_find(&drafts->bound, name);
        if (!draft)
            draft = async__function_add(&drafts->bound, name, mention->place, drafts->report);
        if (draft) {
            draft->source = source;
            async__policy_draft_merge(&draft->policy, draft->name, &mention->policy,
                                      drafts->report);
        }
    }
    drafts->mentions.count = 0;
}
