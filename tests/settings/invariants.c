#include "invariants.h"

#include "settings/keys.h"

#include <stdlib.h>
#include <string.h>

bool same_settings(const struct settings *a, const struct settings *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (strcmp(a->executors[i].name, b->executors[i].name) != 0)
            return false;
        struct async_config first = a->executors[i].config, second = b->executors[i].config;
        first.queue_memory = async__settings_queue_memory(&first);
        second.queue_memory = async__settings_queue_memory(&second);
        for (enum field field = FIELD_TYPE; field < FIELD_COUNT; field++)
            if (!async__field_equal(&first, &second, field))
                return false;
    }
    return true;
}

static bool reads_back(const struct settings *settings, unsigned cpus)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return false;
    async__settings_print(settings, out);
    fclose(out);

    struct settings_source printed = {"printed", text, length};
    struct settings again;
    struct settings_errors errors;
    bool same = !async__settings_resolve(&(struct settings_layers){.file = &printed, .cpus = cpus},
                                         &again, &errors) &&
                same_settings(settings, &again);
    async__settings_free(&again);
    free(text);
    return same;
}

static const char *fault_of_accepted(const struct settings *settings, unsigned cpus)
{
    struct settings_errors errors;
    if (!settings->count || strcmp(settings->executors[0].name, "default") != 0)
        return "default is not the first executor";
    for (size_t i = 0; i < settings->count; i++)
        if (async__settings_check(settings->executors[i].name, &settings->executors[i].config,
                                  &errors))
            return "a configuration from a file would be refused in code";
    return reads_back(settings, cpus) ? NULL : "the printed settings do not read back";
}

static const char *fault_of_refused(const struct settings *settings, const char *message)
{
    if (settings->executors)
        return "a refusal left something to free";
    if (!strstr(message, ": error: ") || message[strlen(message) - 1] == '\n')
        return "the message has the wrong form";
    for (; *message; message++)
        if ((unsigned char)*message < ' ' && *message != '\n')
            return "the message holds a control character";
    return NULL;
}

const char *broken_invariant(const struct settings_layers *layers)
{
    struct settings here, there;
    struct settings_errors errors, errors_there;
    struct settings_layers elsewhere = *layers;
    elsewhere.cpus = layers->cpus > 8 ? 1 : 96;
    int status = async__settings_resolve(layers, &here, &errors);
    int status_there = async__settings_resolve(&elsewhere, &there, &errors_there);

    const char *fault = "the verdict depends on the number of CPUs";
    if (status == status_there && strcmp(errors.text, errors_there.text) == 0)
        fault = status ? fault_of_refused(&here, errors.text)
                       : fault_of_accepted(&here, elsewhere.cpus);
    if (!fault && !status)
        fault = fault_of_accepted(&there, layers->cpus);
    async__settings_free(&here);
    async__settings_free(&there);
    return fault;
}
