#include "draft.h"

#include "value.h"

#include <stdlib.h>
#include <string.h>

bool async__name_check(struct span name, struct place place, struct report *report)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    size_t good = 0;
    while (good < name.length && memchr(allowed, name.at[good], sizeof allowed - 1))
        good++;
    if (!name.length)
        async__report(report, place, "the executor's name is empty");
    else if (name.length > ASYNC_MAX_NAME)
        async__report(report, place, "the executor's name '%.*s' is longer than %d bytes",
                      SPAN_SHOWN(name), ASYNC_MAX_NAME);
    else if (good < name.length)
        async__report(report, place,
                      "the executor's name '%.*s' may hold only letters, digits, '-' and '_'",
                      SPAN_SHOWN(name));
    else
        return true;
    return false;
}

struct draft *async__draft_declare(struct drafts *drafts, struct span name, struct place place)
{
    for (size_t i = 0; i < drafts->count; i++)
        if (async__same_letters(name, drafts->items[i].name))
            return &drafts->items[i];
    if (!async__name_check(name, place, drafts->report))
        return NULL;
    if (drafts->count == SETTINGS_MAX_EXECUTORS) {
        async__report(drafts->report, place, "more than %d executors", SETTINGS_MAX_EXECUTORS);
        drafts->report->full = true;
        return NULL;
    }
    if (drafts->count == drafts->capacity) {
        size_t capacity = drafts->capacity ? 2 * drafts->capacity : 4;
        struct draft *items = realloc(drafts->items, capacity * sizeof *items);
        if (!items) {
            async__report_no_memory(drafts->report, place);
            return NULL;
        }
        drafts->items = items;
        drafts->capacity = capacity;
    }
    struct draft *draft = &drafts->items[drafts->count++];
    *draft = (struct draft){0};
    memcpy(draft->name, name.at, name.length);
    return draft;
}

static void report_password(const struct draft *draft, struct place place, struct report *report)
{
    char name[sizeof draft->name];
    for (size_t i = 0; i < sizeof name; i++) {
        name[i] = draft->name[i];
        if (name[i] == '-')
            name[i] = '_';
        else if (name[i] >= 'a' && name[i] <= 'z')
            name[i] = (char)(name[i] - 'a' + 'A');
    }
    async__report(report, place,
                  "store: the URL holds a password, which would be built into the program; remove "
                  "it, and keep it in ~/.pgpass or give the whole URL in ASYNC_%s_STORE",
                  name);
}

void async__draft_set(struct drafts *drafts, struct draft *draft, const struct key *key,
                      struct span text, struct place place)
{
    struct given *given = &draft->given[key->field];
    struct executor_values before = draft->values;
    if (given->key && given->source == drafts->source) {
        async__report(drafts->report, place, "duplicate key: %s of '%s' is already set at %s",
                      key->name, draft->name, async__place_text(given->place).text);
    } else if (!async__value_parse(key, text, &draft->values, place, drafts->report)) {
        /* reported */
    } else if (key->field == FIELD_STORE && place.layer == LAYER_BUILT_IN &&
               async__has_password(text)) {
        report_password(draft, place, drafts->report);
    } else if (given->key && place.layer == LAYER_BUILT_IN &&
               !async__field_equal(&before, &draft->values, key->field)) {
        async__report(drafts->report, place,
                      "%s = %s for '%s' conflicts with %s = %s at %s; the settings built into one "
                      "program must agree",
                      key->name, async__value_text(key, &draft->values).text, draft->name,
                      given->key->name, async__value_text(given->key, &before).text,
                      async__place_text(given->place).text);
        draft->values = before;
    } else {
        *given = (struct given){key, place, drafts->source};
        if (draft->values.config.type == ASYNC_TYPE_DURABLE && !draft->was_durable) {
            draft->was_durable = true;
            draft->durable_layer = place.layer;
        }
        return;
    }
    draft->broken = true;
}
