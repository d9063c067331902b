#include "inputs.h"

#include "os/cpus.h"
#include "read/filter.h"
#include "read/header.h"
#include "read/probe.h"
#include "validate/validate.h"

#include <stdlib.h>
#include <string.h>

static bool refuse(const struct settings_errors *errors)
{
    report_error_lines(errors->text);
    return false;
}

/* A copy in memory from allocate(), or NULL if there are no items. */
static void *copy_array(const void *items, size_t count, size_t size)
{
    return count ? copy_object(items, count * size) : NULL;
}

static bool resolve(enum settings_stage stage, struct settings_layers layers,
                    struct loaded_settings *settings)
{
    struct settings own, *values = &settings->values;
    struct settings_errors errors;
    layers.built_in = &settings->source;
    layers.built_in_count = settings->source.name != NULL;
    layers.cpus = async__usable_cpus();
    if (async__settings_resolve_for(stage, &layers, &own, &errors) != 0)
        return refuse(&errors);
    if (own.warnings)
        report_warning_lines(own.warnings);
    *values = (struct settings){.count = own.count, .function_count = own.function_count};
    values->executors = copy_array(own.executors, own.count, sizeof *own.executors);
    values->functions = copy_array(own.functions, own.function_count, sizeof *own.functions);
    for (size_t i = 0; i < values->count; i++) {
        char **address = &values->executors[i].store.address;
        if (*address)
            *address = format("%s", *address);
    }
    async__settings_free(&own);
    return true;
}

bool load_settings(const char *path, char *const *environment, struct loaded_settings *settings)
{
    struct settings_errors errors;
    struct settings_source *source = &settings->source;
    *source = (struct settings_source){0};
    if (path) {
        if (async__settings_read(path, source, &errors) != 0)
            return refuse(&errors);
        char *text = (char *)source->text;
        source->text = copy_text(text, source->length);
        free(text);
    }
    return resolve(SETTINGS_FOR_HEADERS, (struct settings_layers){.environment = environment},
                   settings);
}

void check_policies(struct loaded_settings *settings, enum settings_stage stage,
                    const struct marked_function *functions, size_t count)
{
    resolve(stage, (struct settings_layers){.functions = functions, .function_count = count},
            settings);
}

static void check_policies_of(const struct list *headers, struct loaded_settings *settings)
{
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++)
        count += ((const struct header *)headers->items[i])->functions.count;
    struct marked_function *functions = allocate(count * sizeof *functions), *next = functions;
    for (size_t i = 0; i < headers->count; i++) {
        const struct header *header = headers->items[i];
        for (size_t at = 0; at < header->functions.count; at++) {
            const struct function *function = header->functions.items[at];
            *next++ = (struct marked_function){
                function->name, function->executor, function->parameter_count,
                function_owns_argument(function), function->is_durable};
        }
    }
    check_policies(settings, SETTINGS_FOR_HEADERS, functions, count);
}

struct list load_headers(const struct options *options, struct list given_flags,
                         struct loaded_settings *settings)
{
    struct rules rules = {settings ? &settings->values : NULL, options->settings,
                          options->stubs_only};
    struct flags flags = filter_flags(given_flags, NULL);
    struct list headers = {0};
    for (size_t i = 0; i < options->files.count; i++) {
        unsigned errors_before = report_error_count();
        struct header *header = read_header(options->files.items[i], flags);
        if (!header)
            continue;
        validate_header(header, &rules);
        probe_markers(header, flags);
        if (!header->functions.count && report_error_count() == errors_before) {
            report_warning(IN_FILE(header->path), "it marks no function");
            report_cure("put ASYNC before a function that this header itself declares");
        }
        list_add(&headers, header);
    }
    if (settings)
        check_policies_of(&headers, settings);
    return headers;
}
