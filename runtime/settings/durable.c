#include "durable.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RETRIES = 5
};

bool async__draft_is_durable(const struct draft *draft)
{
    return draft->values.config.type == ASYNC_TYPE_DURABLE;
}

static bool was_for_durable(const struct draft *draft, enum field field)
{
    const struct given *given = &draft->given[field];
    const struct async_config *config = &draft->values.config;
    if (!async__key_applies(given->key, ASYNC_TYPE_DURABLE))
        return false;
    /* A deployment's variables stay set, even when one more is added to change the type. */
    if (!async__key_applies(given->key, config->type))
        return true;
    enum layer layer = given->place.layer;
    bool is_earlier = layer >= draft->durable_layer && layer < draft->given[FIELD_TYPE].place.layer;
    if (field == FIELD_CORE)
        return !config->core_pool_size && (is_earlier || config->type != ASYNC_TYPE_POOL);
    return is_earlier && (field == FIELD_BLOCK_TIMEOUT || field == FIELD_AWAIT);
}

void async__draft_drop_durable_keys(struct draft *draft)
{
    if (!draft->was_durable || async__draft_is_durable(draft))
        return;
    for (enum field field = FIELD_TYPE; field < FIELD_COUNT; field++)
        if (draft->given[field].key && was_for_durable(draft, field))
            draft->given[field].key = NULL;
}

bool async__draft_finish_durable(const struct executor_values *values,
                                 struct settings_executor *executor)
{
    if (!async__section_gives(&executor->policy, POLICY_MAX_RETRIES)) {
        executor->policy.values.max_retries = DEFAULT_RETRIES;
        executor->policy.given |= 1U << POLICY_MAX_RETRIES;
    }
    executor->store = (struct settings_store){.address = async__span_copy(values->address),
                                              .lease = values->lease.ns,
                                              .keep_results = values->keep_results.ns,
                                              .max_crashes = values->max_crashes};
    return executor->store.address != NULL;
}

static bool speaks_of_a_store(const struct drafts *drafts)
{
    for (size_t i = 0; i < drafts->count; i++) {
        const struct draft *draft = &drafts->items[i];
        if (draft->given[FIELD_STORE].source == drafts->source ||
            (async__draft_is_durable(draft) && draft->given[FIELD_TYPE].source == drafts->source))
            return true;
    }
    return false;
}

static bool line_has_password(struct span line)
{
    while (line.length)
        if (async__has_password(async__take_word(&line)))
            return true;
    return false;
}

void async__drafts_check_passwords(struct drafts *drafts, const struct settings_source *source,
                                   struct report *warnings)
{
    /* Release 0.1.0 had no stores and accepted any comment, so its files only get a warning. */
    struct report *report = speaks_of_a_store(drafts) ? drafts->report : warnings;
    struct span rest = {source->text, source->length};
    struct place place = {source->name, 0, LAYER_BUILT_IN};
    while (report && !report->full && rest.length) {
        place.line++;
        if (line_has_password(async__take_whole_line(&rest)))
            async__report(report, place,
                          "a URL on this line holds a password, and these settings are built into "
                          "the program with their comments; remove it, and keep the password in "
                          "~/.pgpass or give the whole URL in ASYNC_<EXECUTOR>_STORE");
    }
}
