#include "resolving.h"

#include "invariants.h"

#include <stdlib.h>
#include <string.h>

static struct outcome latest;

static struct settings_source source_of(const char *name, const char *text)
{
    return (struct settings_source){name, text, text ? strlen(text) : 0};
}

const struct outcome *resolve(struct input input)
{
    struct settings_source peers[] = {source_of("a.ini", input.a), source_of("b.ini", input.b)};
    struct settings_source run = source_of("run.ini", input.run);
    struct settings_layers layers = {
        peers,        2, input.run ? &run : NULL, input.variables, input.cpus ? input.cpus : 2,
        input.marked, 0};
    while (layers.function_count < 4 && input.marked[layers.function_count].name)
        layers.function_count++;
    async__settings_free(&latest.settings);
    latest.status =
        async__settings_resolve_for(input.stage, &layers, &latest.settings, &latest.errors);
    const char *fault = broken_invariant(&layers);
    if (fault)
        printf("\n%s\n", fault);
    CU_ASSERT_PTR_NULL(fault);
    return &latest;
}

static bool is_accepted(struct input input)
{
    if (resolve(input)->status)
        printf("\nrefused: %s\n", latest.errors.text);
    return !latest.status;
}

struct async_config config_of(const char *name, struct input input)
{
    CU_ASSERT_FATAL(is_accepted(input));
    for (size_t i = 0; i < latest.settings.count; i++)
        if (strcmp(latest.settings.executors[i].name, name) == 0)
            return latest.settings.executors[i].config;
    CU_FAIL_FATAL("no executor has that name");
    return (struct async_config){0};
}

struct settings_policy policy_of(const char *function, const char *executor, struct input input)
{
    CU_ASSERT_FATAL(is_accepted(input));
    return async__settings_policy(&latest.settings, function, executor);
}

bool warns(struct input input, const char *part)
{
    if (!is_accepted(input))
        return false;
    const char *warnings = latest.settings.warnings;
    if (part ? warnings && strstr(warnings, part) : !warnings)
        return true;
    printf("\nwanted: %s\ngot: %s\n", part ? part : "no warning", warnings ? warnings : "none");
    return false;
}

bool is_refused(struct input input, const char *part)
{
    if (resolve(input)->status == ASYNC_ESETTINGS && strstr(latest.errors.text, part))
        return true;
    printf("\nwanted: %s\ngot: %s\n", part, latest.errors.text);
    return false;
}

bool read_alike(struct input first, struct input second)
{
    if (!is_accepted(first))
        return false;
    struct settings expected = latest.settings;
    latest.settings = (struct settings){0};
    bool alike = is_accepted(second) && same_settings(&expected, &latest.settings);
    async__settings_free(&expected);
    return alike;
}
