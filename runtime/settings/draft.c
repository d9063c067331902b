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

void async__draft_set(struct drafts *drafts, struct draft *draft, const struct key *key,
                      struct span text, struct place place)
{
    struct given *given = &draft->given[key->field];
    struct async_config before = draft->values;
    if (given->key && given->source == drafts->source) {
        async__report(drafts->report, place, "duplicate key: %s of '%s' is already set at %s",
                      key->name, draft->name, async__place_text(given->place).text);
    } else if (!async__value_parse(key, text, &draft->values, place, drafts->report)) {
        /* reported */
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
        return;
    }
    draft->broken = true;
}
