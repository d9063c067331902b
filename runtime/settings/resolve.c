/* Layers in, settings out; and settings back to text. */
#include "layers.h"
#include "rules.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

static const struct place nowhere = {.name = "settings"};

/* One generator run a header brings the same text many times. */
static bool repeats_a_peer(const struct settings_source *peers, size_t index)
{
    const struct settings_source *source = &peers[index];
    for (size_t i = 0; i < index; i++)
        if (peers[i].length == source->length &&
            (!source->length || memcmp(peers[i].text, source->text, source->length) == 0))
            return true;
    return false;
}

static void read_layers(const struct settings_layers *layers, struct drafts *drafts)
{
    for (size_t i = 0; i < layers->built_in_count; i++)
        if (!repeats_a_peer(layers->built_in, i))
            async__read_ini(drafts, &layers->built_in[i], LAYER_BUILT_IN);
    if (layers->file)
        async__read_ini(drafts, layers->file, LAYER_FILE);
    if (layers->environment)
        async__read_environment(drafts, layers->environment);
}

static void finish(struct drafts *drafts, unsigned cpus, struct settings *settings)
{
    struct settings_executor *executors = calloc(drafts->count, sizeof *executors);
    if (!executors) {
        async__report_no_memory(drafts->report, nowhere);
        return;
    }
    for (size_t i = 0; i < drafts->count; i++) {
        struct draft *draft = &drafts->items[i];
        memcpy(executors[i].name, draft->name, sizeof draft->name);
        if (!draft->broken)
            executors[i].config = async__draft_finish(draft, cpus, drafts->report);
    }
    if (drafts->report->status)
        free(executors);
    else
        *settings = (struct settings){.executors = executors, .count = drafts->count};
}

int async__settings_resolve(const struct settings_layers *layers, struct settings *settings,
                            struct settings_errors *errors)
{
    struct report report = async__report_start(errors);
    struct drafts drafts = {.report = &report};
    *settings = (struct settings){0};
    if (async__draft_declare(&drafts, async__span("default"), nowhere)) {
        read_layers(layers, &drafts);
        finish(&drafts, layers->cpus, settings);
    }
    free(drafts.items);
    return report.status;
}

void async__settings_print(const struct settings *settings, FILE *out)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct async_config *config = &settings->executors[i].config;
        fprintf(out, "%s[%s]\n", i ? "\n" : "", settings->executors[i].name);
        for (enum field field = FIELD_TYPE; field < FIELD_COUNT; field++) {
            const struct key *key = async__key_for(field, config->type);
            if (key && !async__field_needs(config, field))
                fprintf(out, "%s = %s\n", key->name, async__value_text(key, config).text);
        }
    }
}
