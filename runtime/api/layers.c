#include "api/layers.h"

#include "os/native.h"
#include "os/scheduling.h"
#include "os/spin.h"
#include "os/table.h"
#include "task/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    DEFAULT_TRACE_LIMIT = 250000,
    MAX_TRACE_LIMIT = 100000000
};

static struct async_module *modules; /* in order of arrival */
static struct settings kept_settings;
static struct settings_source kept_file;
static char *kept_path;
static bool lacked_run_time_layer;

static bool same_text(const char *const *a, const char *const *b)
{
    while (*a && *b && strcmp(*a, *b) == 0) {
        a++;
        b++;
    }
    return !*a && !*b;
}

bool async__layers_add(struct async_module *module)
{
    if (module->registered)
        return false;
    module->registered = true;
    module->has_own_settings = module->settings_name != NULL;
    struct async_module **end = &modules;
    for (; *end; end = &(*end)->next)
        if (module->has_own_settings && (*end)->has_own_settings &&
            same_text((*end)->settings, module->settings))
            module->has_own_settings = false;
    *end = module;
    return module->has_own_settings || module->functions;
}

const struct async_module *async__layers_modules(void)
{
    return modules;
}

const struct settings *async__layers_settings(void)
{
    return &kept_settings;
}

void async__layers_enact(struct reading *reading)
{
    struct settings earlier = kept_settings;
    kept_settings = reading->settings;
    reading->settings = earlier;
    lacked_run_time_layer = reading->lacks_run_time_layer;
}

bool async__layers_are_whole(void)
{
    return !lacked_run_time_layer;
}

/* Returns false if there is no memory. */
static bool describe_functions(const struct async_module *module, struct array *functions)
{
    for (struct async_function *const *each = module->functions; each && *each; each++) {
        struct marked_function *marked = async__array_add(functions, sizeof *marked);
        if (!marked)
            return false;
        *marked = (struct marked_function){.name = (*each)->name,
                                           .executor = (*each)->executor,
                                           .parameter_count = (*each)->parameter_count,
                                           .owns_argument = async__owns_argument(*each),
                                           .has_signature = (*each)->signature != NULL};
    }
    return true;
}

static bool join_text(const struct async_module *module, struct settings_source *source)
{
    size_t length = 0;
    for (const char *const *piece = module->settings; *piece; piece++)
        length += strlen(*piece);
    char *text = calloc(length + 1, 1), *end = text;
    for (const char *const *piece = module->settings; *piece && text; piece++)
        end = stpcpy(end, *piece);
    *source = (struct settings_source){module->settings_name, text, length};
    return text != NULL;
}

static int out_of_memory(struct reading *reading)
{
    (void)snprintf(reading->errors.text, sizeof reading->errors.text,
                   "out of memory while reading the settings");
    return ASYNC_ENOMEM;
}

/* The same fault may be met by several attempts. */
static void note(struct reading *reading, const char *text)
{
    char *all = reading->errors.text;
    size_t used = strlen(all);
    if (!strstr(all, text))
        (void)snprintf(all + used, sizeof reading->errors.text - used, "%s%.4000s",
                       used ? "\n" : "", text);
    reading->has_errors = true;
}

/* On success the result replaces the reading's settings. */
static int attempt(struct reading *reading, struct settings_layers layers, bool noted)
{
    struct settings settings;
    struct settings_errors errors;
    int code = async__settings_resolve(&layers, &settings, &errors);
    if (!code) {
        async__settings_free(&reading->settings);
        reading->settings = settings;
    } else if (noted && code == ASYNC_ESETTINGS) {
        note(reading, errors.text);
    }
    return code;
}

/* A text that conflicts with the earlier ones still declares what they do not. */
static int add_undeclared(struct reading *reading, const struct settings_source *source,
                          struct settings_layers layers)
{
    struct settings own;
    struct settings_errors errors;
    layers.built_in = source;
    layers.built_in_count = 1;
    int code = async__settings_resolve(&layers, &own, &errors);
    if (!code)
        code = async__settings_supplement(&reading->settings, &own);
    async__settings_free(&own);
    return code == ASYNC_ENOMEM ? code : 0;
}

/* Leaves out as few layers as it can. Moves the built-in texts that agree to the front. */
static int salvage(struct reading *reading, struct settings_layers all,
                   struct settings_source *texts)
{
    struct settings_layers good = {
        texts, 0, NULL, NULL, all.cpus, all.functions, all.function_count};
    int code = attempt(reading, good, true);
    for (size_t i = 0; i < all.built_in_count && code != ASYNC_ENOMEM; i++) {
        struct settings_source candidate = texts[i];
        texts[i] = texts[good.built_in_count];
        texts[good.built_in_count++] = candidate;
        code = attempt(reading, good, true);
        good.built_in_count -= code != 0;
    }
    struct settings_layers choices[] = {good, good, good, good};
    choices[0].file = choices[1].file = all.file;
    choices[0].environment = choices[2].environment = all.environment;
    for (size_t i = 0; code != ASYNC_ENOMEM &&
                       (code = attempt(reading, choices[i], true)) == ASYNC_ESETTINGS && i < 3;
         i++)
        reading->lacks_run_time_layer = true;
    for (size_t i = good.built_in_count; i < all.built_in_count && !code; i++)
        code = add_undeclared(reading, &texts[i], good);
    return code;
}

static const char *variable(const char *name)
{
    const char *value = async__trusted_environment() ? getenv(name) : NULL;
    return value && value[0] ? value : NULL;
}

static void note_variable(struct reading *reading, const char *name, const char *expected)
{
    char text[256];
    (void)snprintf(text, sizeof text, "%s: error: \"%.60s\" is not %s", name, variable(name),
                   expected);
    note(reading, text);
}

static bool read_switch(struct reading *reading, const char *name)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    const char *value = variable(name);
    for (size_t i = 0; value && i < sizeof words / sizeof *words; i++)
        if (strcasecmp(value, words[i]) == 0)
            return i % 2;
    if (value)
        note_variable(reading, name, "1 or 0");
    return false;
}

static void read_switches(struct reading *reading)
{
    reading->switches = (struct switches){
        read_switch(reading, "ASYNC_FORCE_SYNC"), read_switch(reading, "ASYNC_TIMING"),
        read_switch(reading, "ASYNC_ORIGINS"), variable("ASYNC_TRACE"), DEFAULT_TRACE_LIMIT};
    const char *limit = variable("ASYNC_TRACE_LIMIT");
    char *end = NULL;
    long long calls = limit ? strtoll(limit, &end, 10) : DEFAULT_TRACE_LIMIT;
    if (limit && (*end || calls < 1 || calls > MAX_TRACE_LIMIT))
        note_variable(reading, "ASYNC_TRACE_LIMIT", "a number of calls from 1 to 100000000");
    else
        reading->switches.trace_limit = (size_t)calls;
}

static int read_file(struct reading *reading, const char *path)
{
    path = path ? path : kept_path ? kept_path : variable("ASYNC_SETTINGS");
    if (!path)
        return 0;
    reading->path = strdup(path);
    if (!reading->path)
        return ASYNC_ENOMEM;
    struct settings_errors errors;
    int code = async__settings_read(reading->path, &reading->file, &errors);
    if (code)
        reading->file.text = NULL;
    if (code == ASYNC_ESETTINGS)
        note(reading, errors.text);
    return code == ASYNC_ENOMEM ? code : 0;
}

int async__layers_read(struct reading *reading, const char *path, unsigned how)
{
    *reading = (struct reading){0};
    read_switches(reading);
    int code = how & LAYERS_SAME_FILE ? 0 : read_file(reading, path);
    struct array texts = {0}, functions = {0};
    for (const struct async_module *module = modules; module && !code; module = module->next) {
        code = describe_functions(module, &functions) ? 0 : ASYNC_ENOMEM;
        if (code || !module->has_own_settings)
            continue;
        struct settings_source *source = async__array_add(&texts, sizeof *source);
        code = source && join_text(module, source) ? 0 : ASYNC_ENOMEM;
    }

    const struct settings_source *file = how & LAYERS_SAME_FILE ? &kept_file : &reading->file;
    reading->lacks_run_time_layer =
        !file->text && (how & LAYERS_SAME_FILE ? kept_path : reading->path);
    struct settings_layers all = {.built_in = texts.items,
                                  .built_in_count = texts.count,
                                  .file = file->text ? file : NULL,
                                  .environment = async__trusted_environment(),
                                  .cpus = async__scheduling_cpus(),
                                  .functions = functions.items,
                                  .function_count = functions.count};
    async__spin_set_cpus(all.cpus);
    if (!code)
        code = attempt(reading, all, how & LAYERS_STRICT);
    if (code == ASYNC_ESETTINGS && !(how & LAYERS_STRICT))
        code = salvage(reading, all, texts.items);
    if (!code && reading->has_errors && how & LAYERS_STRICT)
        code = ASYNC_ESETTINGS;

    for (size_t i = 0; i < texts.count; i++)
        free((char *)((struct settings_source *)texts.items)[i].text);
    free(texts.items);
    free(functions.items);
    if (code)
        async__layers_finish(reading, false);
    return code == ASYNC_ENOMEM ? out_of_memory(reading) : code;
}

static void forget_file(void)
{
    free((char *)kept_file.text);
    free(kept_path);
    kept_file.text = NULL;
    kept_path = NULL;
}

void async__layers_reset(void)
{
    forget_file();
    async__settings_free(&kept_settings);
    kept_settings = (struct settings){0};
}

void async__layers_finish(struct reading *reading, bool keep)
{
    async__settings_free(&reading->settings);
    if (keep) {
        forget_file();
        kept_file = reading->file;
        kept_path = reading->path;
    } else {
        free((char *)reading->file.text);
        free(reading->path);
    }
}
