/* The commands that only print. main() checks that the printing worked. */
#include "commands.h"

#include "compilations.h"
#include "inputs.h"
#include "model/model.h"

#include <stdlib.h>

extern char **environ;

static const char *carrying(const struct function *function, const struct slot *slot)
{
    const char *release = slot->handlers[ROLE_RELEASE].name;
    switch (slot->carry) {
    case CARRY_STRING:
        return "copied as a string";
    case CARRY_COPY:
        return format("copied, %s %s", slot->marker.argument,
                      slot->marker.kind == MARKER_BYTES ? "bytes" : "elements");
    case CARRY_BORROW:
        return "borrowed";
    case CARRY_STATIC:
        return "static";
    case CARRY_OWN:
        return format("owned, destroyed by %s", release);
    case CARRY_SHARED:
        return format("shared, held by %s and %s", slot->handlers[ROLE_RETAIN].name, release);
    case CARRY_CLONE:
        return format("cloned by %s, destroyed by %s", slot->handlers[ROLE_CLONE].name, release);
    case CARRY_FUTURE:
        return slot == &function->result ? "flattened" : "owned, a future";
    default:
        return "copied";
    }
}

static const char *ordering_of(const struct slot *slot)
{
    static const char *const phrases[] = {[ORDERING_NONE] = "",
                                          [ORDERING_STRING_KEY] = "; the key, by its text",
                                          [ORDERING_NUMBER_KEY] = "; the key, by its value",
                                          [ORDERING_POINTER_KEY] = "; the key, by its address",
                                          [ORDERING_PRIORITY] = "; the priority"};
    return phrases[slot->ordering];
}

static void list_function(const struct function *function)
{
    printf("%s:%u: %s: executor %s, %s%s%s\n", function->place.file, function->place.line,
           function->name, function->executor, function->is_durable ? "durable, " : "",
           function->has_proxy ? "proxied" : "not proxied",
           function->renamed.kind == MARKER_AS ? format(", as %s", function->stub_name) : "");
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *slot = &function->parameters[i];
        struct spelling type = slot->type.spelling;
        printf("    %s: %s%s%s\n",
               *slot->name ? spelling_declare(type, slot->name) : spelling_name(type),
               carrying(function, slot), ordering_of(slot),
               function->is_durable && slot->fallback.kind != MARKER_NONE
                   ? format("; %s by default", slot->fallback.argument)
                   : "");
    }
    if (function->result.type.kind != TYPE_VOID)
        printf("    returns %s: %s\n", spelling_name(function->result.type.spelling),
               carrying(function, &function->result));
}

int list_command(const struct options *options)
{
    if (!options->files.count)
        return usage_error("no header is named");
    struct compilations compilations;
    if (!compilations_read(options, &compilations))
        return EXIT_FAILURE;

    struct loaded_settings settings;
    bool has_executors = options->settings && load_settings(options->settings, NULL, &settings);
    struct list headers =
        load_headers(options, compilations.flags, has_executors ? &settings : NULL);
    for (size_t i = 0; i < headers.count; i++) {
        const struct header *header = headers.items[i];
        for (size_t at = 0; at < header->functions.count; at++) {
            const struct function *function = header->functions.items[at];
            if (!function->is_accepted)
                continue;
            list_function(function);
            if (has_executors)
                async__settings_list(&settings.values, function->name, function->executor, stdout);
        }
    }
    return report_error_count() ? EXIT_FAILURE : EXIT_SUCCESS;
}

int settings_command(const struct options *options)
{
    if (options->files.count != 1)
        return usage_error("settings takes one file");

    struct loaded_settings settings;
    if (!load_settings(options->files.items[0], environ, &settings))
        return EXIT_FAILURE;
    async__settings_print(&settings.values, stdout);
    return EXIT_SUCCESS;
}
