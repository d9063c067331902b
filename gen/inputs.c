#include "inputs.h"

#include "os/cpus.h"
#include "read/filter.h"
#include "read/header.h"
#include "validate/validate.h"

#include <stdlib.h>
#include <string.h>

static bool refuse(const struct settings_errors *errors)
{
    report_lines(errors->text);
    return false;
}

/* Copies memory from malloc to where the rest of ours is. */
static void *copy_array(const void *items, size_t count, size_t size)
{
    return count ? copy_text(items, count * size) : NULL;
}

bool load_settings(const char *path, char *const *environment, struct loaded_settings *settings)
{
    struct settings_errors errors;
    struct settings_source *source = &settings->source;
    struct settings *values = &settings->values;
    *source = (struct settings_source){0};
    if (path) {
        if (async__settings_read(path, source, &errors) != 0)
            return refuse(&errors);
        char *text = (char *)source->text;
        source->text = copy_text(text, source->length);
        free(text);
    }
    struct settings_layers layers = {.built_in = source,
                                     .built_in_count = path != NULL,
                                     .environment = environment,
                                     .cpus = async__usable_cpus()};
    struct settings own;
    if (async__settings_resolve(&layers, &own, &errors) != 0)
        return refuse(&errors);
    *values = (struct settings){.count = own.count, .function_count = own.function_count};
    values->executors = copy_array(own.executors, own.count, sizeof *own.executors);
    values->functions = copy_array(own.functions, own.function_count, sizeof *own.functions);
    async__settings_free(&own);
    return true;
}

struct list load_headers(const struct options *options, struct list given_flags,
                         const struct settings *executors)
{
    struct rules rules = {executors, options->settings, options->stubs_only};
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
    return headers;
}
