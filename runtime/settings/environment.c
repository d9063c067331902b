/* ASYNC_<NAME>_<KEY> variables, into drafts. */
#include "layers.h"

#include "unknown.h"

#include <string.h>

static const char prefix[] = "ASYNC_";

static bool is_reserved(struct span name)
{
    static const char *const reserved[] = {"SETTINGS", "FORCE_SYNC", "TRACE", "TRACE_LIMIT",
                                           "TIMING"};
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (async__same_letters(name, reserved[i]))
            return true;
    return false;
}

/* Names and keys both hold underscores, so each one is tried as the border between them. */
static void read_variable(struct drafts *drafts, struct span name, struct span value,
                          struct place place)
{
    struct draft *draft = NULL;
    const struct key *key = NULL;
    struct span key_name = {0};
    for (size_t border = 1; border < name.length; border++) {
        if (name.at[border] != '_')
            continue;
        struct span rest = async__span_from(name, border + 1);
        const struct key *rest_key = async__key_find(rest);
        for (size_t i = 0; i < drafts->count && (rest_key || !key); i++) {
            if (!async__same_word((struct span){name.at, border}, drafts->items[i].name))
                continue;
            if (key && draft != &drafts->items[i]) {
                async__report(drafts->report, place,
                              "this could be %s.%s or %s.%s; set it in a file instead", draft->name,
                              key->name, drafts->items[i].name, rest_key->name);
                return;
            }
            draft = &drafts->items[i];
            key = rest_key;
            key_name = rest;
        }
    }
    if (key) {
        async__draft_set(drafts, draft, key,
                         key->field == FIELD_PREFIX ? value : async__span_trim(value), place);
    } else if (draft) {
        async__report_unknown_key(drafts->report, place, key_name, draft->name);
        draft->broken = true;
    }
}

void async__read_environment(struct drafts *drafts, char *const *environment)
{
    drafts->source++;
    for (; *environment && !drafts->report->full; environment++) {
        const char *variable = *environment;
        if (strncmp(variable, prefix, sizeof prefix - 1) != 0)
            continue;
        const char *start = variable + sizeof prefix - 1, *equals = strchr(start, '=');
        if (!equals || !equals[1])
            continue;
        struct span name = {start, (size_t)(equals - start)};
        if (name.length <= SETTINGS_MAX_LINE && !is_reserved(name))
            read_variable(drafts, name, async__span(equals + 1),
                          (struct place){variable, 0, LAYER_ENVIRONMENT});
    }
}
