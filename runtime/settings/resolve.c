/* Reading the layers in order, and turning the drafts into settings. */
#include "durable.h"
#include "finish.h"
#include "layers.h"
#include "policy_rules.h"

#include <stdlib.h>
#include <string.h>

static const struct place nowhere = {.name = "settings"};

/* Every generated file carries the settings, so a program usually has the same text many times. */
static bool repeats_a_peer(const struct settings_source *peers, size_t index)
{
    const struct settings_source *source = &peers[index];
    for (size_t i = 0; i < index; i++)
        if (peers[i].length == source->length &&
            (!source->length || memcmp(peers[i].text, source->text, source->length) == 0))
            return true;
    return false;
}

static void read_layers(const struct settings_layers *layers, struct drafts *drafts,
                        struct report *warnings)
{
    for (size_t i = 0; i < layers->built_in_count; i++) {
        if (repeats_a_peer(layers->built_in, i))
            continue;
        async__read_ini(drafts, &layers->built_in[i], LAYER_BUILT_IN);
        if (!drafts->report->status)
            async__drafts_check_passwords(drafts, &layers->built_in[i], warnings);
    }
    if (layers->file)
        async__read_ini(drafts, layers->file, LAYER_FILE);
    if (layers->environment)
        async__read_environment(drafts, layers->environment);
}

/* These three return false if there is no memory. */
static bool finish_executors(struct drafts *drafts, unsigned cpus, struct settings *settings)
{
    settings->executors = calloc(drafts->count, sizeof *settings->executors);
    if (!settings->executors)
        return false;
    settings->count = drafts->count;
    for (size_t i = 0; i < drafts->count; i++) {
        struct draft *draft = &drafts->items[i];
        struct settings_executor *executor = &settings->executors[i];
        memcpy(executor->name, draft->name, sizeof draft->name);
        executor->policy = draft->policy.section;
        if (draft->broken)
            continue;
        struct executor_values values = async__draft_finish(draft, cpus, drafts->report);
        executor->config = values.config;
        if (async__draft_is_durable(draft) && !async__draft_finish_durable(&values, executor))
            return false;
    }
    return true;
}

static bool finish_functions(const struct function_drafts *drafts, struct settings *settings)
{
    if (!drafts->bound.count)
        return true;
    settings->functions = calloc(drafts->bound.count, sizeof *settings->functions);
    if (!settings->functions)
        return false;
    settings->function_count = drafts->bound.count;
    for (size_t i = 0; i < drafts->bound.count; i++) {
        const struct function_draft *draft = &drafts->bound.items[i];
        struct settings_function *function = &settings->functions[i];
        memcpy(function->name, draft->name, sizeof draft->name);
        function->policy = draft->policy.section;
        for (size_t at = 0; at < drafts->marked_count; at++)
            function->needs_exact_case |=
                async__same_letters(async__span(draft->name), drafts->marked[at].name);
    }
    return true;
}

static bool keep_warnings(const struct report *warnings, struct settings *settings)
{
    if (!warnings->status)
        return true;
    settings->warnings = async__span_copy(async__span(warnings->errors->text));
    return settings->warnings != NULL;
}

int async__settings_resolve_for(enum settings_stage stage, const struct settings_layers *layers,
                                struct settings *settings, struct settings_errors *errors)
{
    struct report report = async__report_start(errors);
    struct settings_errors warning_text;
    struct report warnings = async__report_start(&warning_text);
    warnings.severity = "warning";
    struct drafts drafts = {
        .functions = {.marked = layers->functions,
                      .marked_count = layers->function_count,
                      .report = &report},
        .report = &report,
    };
    *settings = (struct settings){0};
    if (async__draft_declare(&drafts, async__span("default"), nowhere)) {
        /* A warning about the text itself is for whoever is generating code from it. */
        bool generates = stage == SETTINGS_FOR_HEADERS && layers->function_count;
        read_layers(layers, &drafts, generates ? &warnings : NULL);
        /* A refused line may be the one that satisfies a rule, so check them only if none was. */
        if (!report.status)
            async__policies_check(&drafts, stage, &warnings);
        if (!keep_warnings(&warnings, settings) ||
            !finish_executors(&drafts, layers->cpus, settings) ||
            !finish_functions(&drafts.functions, settings))
            async__report_no_memory(&report, nowhere);
    }
    if (report.status)
        async__settings_free(settings);
    free(drafts.items);
    free(drafts.functions.mentions.items);
    free(drafts.functions.bound.items);
    return report.status;
}

int async__settings_resolve(const struct settings_layers *layers, struct settings *settings,
                            struct settings_errors *errors)
{
    return async__settings_resolve_for(SETTINGS_FOR_RUN, layers, settings, errors);
}
