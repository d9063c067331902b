/* Settings, back to text. */
#include "lookup.h"
#include "policy_value.h"
#include "rules.h"
#include "value.h"

static void print_policies(const struct policy_section *given, unsigned fields, FILE *out)
{
    struct policy_section section = async__default_section;
    async__section_take(&section, given, fields);
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
        if (fields & 1U << field)
            fprintf(out, "%s = %s\n", async__policy_key_name(field),
                    async__policy_text(field, &section).text);
}

static void print_executor(const struct settings_executor *executor, FILE *out)
{
    const struct async_config *config = &executor->config;
    const struct executor_values values = {.config = *config,
                                           .lease = {executor->store.lease},
                                           .keep_results = {executor->store.keep_results},
                                           .max_crashes = executor->store.max_crashes};
    fprintf(out, "[%s]\n", executor->name);
    for (enum field field = FIELD_TYPE; field < FIELD_COUNT; field++) {
        const struct key *key = async__key_for(field, config->type);
        if (!key || async__field_needs(config, field))
            continue;
        fprintf(out, "%s = ", key->name);
        if (field == FIELD_STORE)
            async__settings_write_store(executor->store.address, out);
        else
            fputs(async__value_text(key, &values).text, out);
        fputc('\n', out);
    }
    if (executor->policy.given)
        print_policies(&executor->policy, POLICY_OF_EXECUTOR, out);
}

/* The inherited fields in which some executor departs from the default. */
static unsigned fields_that_vary(const struct settings *settings)
{
    unsigned fields = 0;
    for (size_t i = 0; i < settings->count; i++) {
        const struct policy_section *section = &settings->executors[i].policy;
        for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
            if (async__section_gives(section, field) &&
                !async__section_agrees(section, &async__default_section, field))
                fields |= 1U << field;
    }
    return fields & POLICY_INHERITED;
}

/* The settings do not say which executor a function has, so what depends on that is left open. */
static void print_function(const struct settings_function *function, unsigned varying, FILE *out)
{
    unsigned open = varying & ~function->policy.given;
    fprintf(out, "\n[function %s]\n", function->name);
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
        if (open & 1U << field)
            fprintf(out, "# %s is its executor's\n", async__policy_key_name(field));
    /* Most functions cannot be unique, so that key is shown only where it was given. */
    unsigned unused = 1U << POLICY_UNIQUE & ~function->policy.given;
    print_policies(&function->policy, POLICY_OF_FUNCTION & ~open & ~unused, out);
}

void async__settings_print(const struct settings *settings, FILE *out)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (i)
            fputc('\n', out);
        print_executor(&settings->executors[i], out);
    }
    unsigned varying = fields_that_vary(settings);
    for (size_t i = 0; i < settings->function_count; i++)
        print_function(&settings->functions[i], varying, out);
}

static void list_keys(const struct policy_section *section, unsigned fields, const char *relation,
                      const char *executor, FILE *out)
{
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
        if (section->given & fields & 1U << field)
            fprintf(out, "    policy: %s = %s%s%s\n", async__policy_key_name(field),
                    async__policy_text(field, section).text, relation, executor);
}

void async__settings_list(const struct settings *settings, const char *function,
                          const char *executor, FILE *out)
{
    const struct policy_section *own = async__function_section(settings, function);
    const struct policy_section *home = async__executor_section(settings, executor);
    list_keys(own, POLICY_OF_FUNCTION & ~(1U << POLICY_OPTIONAL), "", "", out);
    list_keys(home, POLICY_INHERITED & ~own->given, ", from executor ", executor, out);
    list_keys(home, POLICY_OF_EXECUTOR & ~POLICY_INHERITED, ", shared by executor ", executor, out);
}
