#include "invariants.h"

#include "settings/keys.h"

#include <stdlib.h>
#include <string.h>

static bool same_rate(struct rate a, struct rate b)
{
    return a.interval == b.interval && a.burst == b.burst;
}

static bool same_codes(const struct code_list *a, const struct code_list *b)
{
    return a->count == b->count && memcmp(a->codes, b->codes, a->count * sizeof *a->codes) == 0;
}

static bool same_policy(struct settings_policy a, struct settings_policy b)
{
    return a.max_retries == b.max_retries && a.retry_delay == b.retry_delay &&
           a.retry_max_delay == b.retry_max_delay && a.retry_multiplier == b.retry_multiplier &&
           a.retry_jitter == b.retry_jitter && same_codes(&a.retry_on, &b.retry_on) &&
           same_codes(&a.no_retry_on, &b.no_retry_on) && a.timeout == b.timeout &&
           a.concurrency_limit == b.concurrency_limit && same_rate(a.rate, b.rate) &&
           same_rate(a.shared_rate, b.shared_rate) && a.has_cron == b.has_cron &&
           async__cron_equal(&a.cron, &b.cron) && a.is_unique == b.is_unique;
}

/* The function at `index`; or, just past the last one, a function that has no section. */
static const char *function_at(const struct settings *settings, size_t index)
{
    return index < settings->function_count ? settings->functions[index].name : NULL;
}

/* Each function has the same policy in both, whichever executor it is on. */
static bool same_policies(const struct settings *a, const struct settings *b)
{
    if (a->function_count != b->function_count)
        return false;
    for (size_t i = 0; i < a->function_count; i++)
        if (a->functions[i].policy.optional != b->functions[i].policy.optional)
            return false;
    for (size_t i = 0; i <= a->function_count; i++) {
        for (size_t at = 0; at < a->count; at++) {
            const char *function = function_at(a, i), *executor = a->executors[at].name;
            if (!same_policy(async__settings_policy(a, function, executor),
                             async__settings_policy(b, function, executor)))
                return false;
        }
    }
    return true;
}

static struct executor_values values_of(const struct settings_executor *executor)
{
    struct executor_values values = {.config = executor->config,
                                     .lease = {executor->store.lease},
                                     .keep_results = {executor->store.keep_results},
                                     .max_crashes = executor->store.max_crashes};
    values.config.queue_memory = async__settings_queue_memory(&values.config);
    return values;
}

char *shown_store(const char *address)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        abort();
    async__settings_write_store(address, out);
    fclose(out);
    return text;
}

/* Passwords apart. */
static bool same_store(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    char *first = shown_store(a), *second = shown_store(b);
    bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

bool same_settings(const struct settings *a, const struct settings *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (strcmp(a->executors[i].name, b->executors[i].name) != 0)
            return false;
        struct executor_values first = values_of(&a->executors[i]),
                               second = values_of(&b->executors[i]);
        if (!same_store(a->executors[i].store.address, b->executors[i].store.address))
            return false;
        for (enum field field = FIELD_TYPE; field < FIELD_COUNT; field++)
            if (!async__field_equal(&first, &second, field))
                return false;
    }
    return same_policies(a, b);
}

char *printed_settings(const struct settings *settings)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        abort();
    async__settings_print(settings, out);
    fclose(out);
    return text;
}

static bool reads_back(const struct settings *settings, unsigned cpus)
{
    char *text = printed_settings(settings);
    struct settings_source printed = {"printed", text, strlen(text)};
    struct settings again;
    struct settings_errors errors;
    bool same = !async__settings_resolve(&(struct settings_layers){.file = &printed, .cpus = cpus},
                                         &again, &errors) &&
                same_settings(settings, &again);
    async__settings_free(&again);
    free(text);
    return same;
}

static bool fires_in_order(const struct cron *cron)
{
    const int64_t start = 1800000000;
    int64_t first = async__cron_next(cron, start);
    return first > start && first != INT64_MAX && async__cron_next(cron, first - 1) == first &&
           async__cron_next(cron, first) > first;
}

static bool is_in_range(struct settings_policy policy)
{
    return policy.retry_delay >= 0 && policy.retry_max_delay > 0 && policy.retry_multiplier >= 1 &&
           policy.retry_jitter >= -1 && policy.timeout > 0 && policy.rate.interval >= 0 &&
           policy.rate.burst && policy.shared_rate.interval >= 0 && policy.shared_rate.burst &&
           policy.has_cron == (policy.cron_text[0] != '\0') &&
           (!policy.has_cron || fires_in_order(&policy.cron));
}

static const char *fault_of_policies(const struct settings *settings,
                                     const struct settings_layers *layers)
{
    for (size_t i = 0; i < settings->count; i++)
        if (!is_in_range(async__settings_policy(settings, NULL, settings->executors[i].name)))
            return "an executor's policy is out of range";
    for (size_t i = 0; i < settings->function_count; i++)
        if (!is_in_range(async__settings_policy(settings, settings->functions[i].name, NULL)))
            return "a function's policy is out of range";
    for (size_t i = 0; i < layers->function_count; i++) {
        const struct marked_function *function = &layers->functions[i];
        struct settings_policy policy =
            async__settings_policy(settings, function->name, function->executor);
        if ((function->owns_argument && policy.max_retries) ||
            (function->parameter_count && policy.has_cron))
            return "a function has a policy that it cannot follow";
    }
    return settings->warnings && !strstr(settings->warnings, ": warning: ")
               ? "a warning has the wrong form"
               : NULL;
}

static bool store_fits_type(const struct settings_executor *executor)
{
    const struct settings_store *store = &executor->store;
    if (executor->config.type != ASYNC_TYPE_DURABLE)
        return !store->address;
    return store->address && store->address[0] && strlen(store->address) <= STORE_MAX_ADDRESS &&
           store->lease >= async_millis(100).ns && store->lease <= async_seconds(86400).ns &&
           store->max_crashes >= 1 && store->max_crashes <= 1000 && store->keep_results >= 0;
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
    for (size_t i = 0; i < settings->count; i++)
        if (!store_fits_type(&settings->executors[i]))
            return "an executor's store does not fit its type";
    return reads_back(settings, cpus) ? NULL : "the printed settings do not read back";
}

static const char *fault_of_refused(const struct settings *settings, const char *message)
{
    if (settings->executors || settings->functions || settings->warnings)
        return "a refusal left something to free";
    if (!strstr(message, ": error: ") || message[strlen(message) - 1] == '\n')
        return "the message has the wrong form";
    for (; *message; message++)
        if ((unsigned char)*message < ' ' && *message != '\n')
            return "the message holds a control character";
    return NULL;
}

static size_t occurrences(const char *text, size_t length, const char *part)
{
    size_t count = 0;
    for (size_t i = 0; i + strlen(part) <= length; i++)
        count += memcmp(text + i, part, strlen(part)) == 0;
    return count;
}

static bool has_secret_elsewhere(const char *text, size_t length)
{
    return occurrences(text, length, SECRET) != occurrences(text, length, "://u:" SECRET "@") +
                                                    occurrences(text, length, "?password=" SECRET);
}

/* Whether the layers have SECRET only where it is plainly a password. */
static bool secret_is_password(const struct settings_layers *layers)
{
    for (size_t i = 0; i < layers->built_in_count; i++)
        if (has_secret_elsewhere(layers->built_in[i].text, layers->built_in[i].length))
            return false;
    for (char *const *variable = layers->environment; variable && *variable; variable++)
        if (has_secret_elsewhere(*variable, strlen(*variable)))
            return false;
    return !layers->file || !has_secret_elsewhere(layers->file->text, layers->file->length);
}

/* A thread's name may be any text at all, and is shown as it is. */
static bool shows_secret(const char *text)
{
    for (const char *at = text; at && (at = strstr(at, SECRET)); at++) {
        const char *line = at;
        while (line > text && line[-1] != '\n')
            line--;
        if (!occurrences(line, (size_t)(at - line), "thread-name-prefix = "))
            return true;
    }
    return false;
}

static bool leaks(const struct settings *settings, const char *errors)
{
    char *printed = printed_settings(settings);
    bool is_shown =
        shows_secret(errors) || shows_secret(settings->warnings) || shows_secret(printed);
    free(printed);
    return is_shown;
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
    if (!fault && !status)
        fault = fault_of_policies(&here, layers);
    if (!fault && secret_is_password(layers) && leaks(&here, errors.text))
        fault = "a password is shown";
    async__settings_free(&here);
    async__settings_free(&there);
    return fault;
}
