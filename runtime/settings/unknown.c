#include "unknown.h"

#include "keys.h"

#include <string.h>

enum {
    TWO_WRONG_LETTERS = 8 /* as async__word_distance counts them */
};

struct advice {
    const char *name, *text;
};

static const char remove_it[] = "remove it";
static const char per_task[] = "use 'type = thread-per-task'";

/* A name that ends with a dot stands for all that begin with it. */
static const struct advice properties[] = {
    {"spring.task.execution.simple.concurrency-limit",
     "use 'type = thread-per-task' with 'concurrency-limit'"},
    {"spring.task.execution.simple.reject-tasks-when-limit-reached", "use 'rejection-policy'"},
    {"spring.task.execution.simple.cancel-remaining-tasks-on-close",
     "use 'wait-for-tasks-to-complete-on-shutdown = false'"},
    {"spring.task.execution.pool.shutdown.", remove_it},
    {"spring.task.execution.mode", remove_it},
    {"spring.task.execution.propagate-context", remove_it},
    {"spring.task.scheduling.pool.size", "give an executor 'type = scheduled' and 'pool-size'"},
    {"spring.task.scheduling.",
     "a scheduled call runs on its function's executor, so configure that one"},
    {"spring.threads.virtual.enabled", per_task},
};

/* The properties of Spring's executor and scheduler beans. */
static const struct advice bean_properties[] = {
    {"accept-tasks-after-context-close", remove_it},
    {"await-termination-millis", "use 'await-termination', with the unit 'ms'"},
    {"await-termination-period", "use 'await-termination'"},
    {"cancel-remaining-tasks-on-close", "use 'wait-for-tasks-to-complete-on-shutdown = false'"},
    {"continue-existing-periodic-tasks-after-shutdown-policy", remove_it},
    {"daemon", "use 'await-termination' to limit how long an exit waits"},
    {"error-handler", remove_it},
    {"execute-existing-delayed-tasks-after-shutdown-policy", remove_it},
    {"phase", remove_it},
    {"prestart-all-core-threads", "use 'prestart'"},
    {"reject-tasks-when-limit-reached", "use 'rejection-policy'"},
    {"rejected-execution-handler", "use 'rejection-policy'"},
    {"remove-on-cancel-policy", remove_it},
    {"strict-early-shutdown", remove_it},
    {"task-decorator", remove_it},
    {"task-termination-timeout", "use 'await-termination'"},
    {"thread-factory", "use 'thread-name-prefix', 'stack-size' and 'thread-priority'"},
    {"thread-group", remove_it},
    {"thread-group-name", remove_it},
    {"virtual-threads", per_task},
};

static const char first_not_counted[] = "use 'max-retries', which does not count the first attempt";
static const char in_code[] = "call the function's _every form in code, or use 'cron'";

/* The attributes of Spring's @Retryable and @Scheduled. */
static const struct advice annotation_attributes[] = {
    {"excludes", "use 'no-retry-on'"},
    {"fixed-delay", in_code},
    {"fixed-rate", in_code},
    {"includes", "use 'retry-on'"},
    {"initial-delay", in_code},
    {"max-attempts", first_not_counted},
    {"no-retry-for", "use 'no-retry-on'"},
    {"retry-for", "use 'retry-on'"},
    {"zone", "a schedule follows the process's time zone, so set TZ"},
};

static const char *advice_for(struct span name, const struct advice *table, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *known = table[i].name;
        if (known[strlen(known) - 1] == '.' ? async__begins(name, known)
                                            : async__same_word(name, known))
            return table[i].text;
    }
    return NULL;
}

bool async__is_spring_property(struct span name)
{
    static const char start[] = "spring.";
    if (!async__begins(name, start))
        return async__begins(name, "spring_task_") && !memchr(name.at, '.', name.length);
    /* An executor may be called "spring". */
    struct span rest = async__span_from(name, strlen(start));
    return memchr(rest.at, '.', rest.length) ||
           !async__word_is_near(rest, async__key_nearest(rest));
}

static bool is_misspelt_property(struct span name, const char *nearest)
{
    static const char start[] = "spring.task.execution.";
    if (!async__begins(name, start))
        return async__word_distance(name, nearest) <= TWO_WRONG_LETTERS;
    return async__word_is_near(async__span_from(name, strlen(start)), nearest + strlen(start));
}

void async__report_unknown_property(struct report *report, struct place place, struct span name)
{
    const char *advice = advice_for(name, properties, sizeof properties / sizeof *properties);
    const char *nearest = async__key_nearest_spring(name);
    if (!advice && !memchr(name.at, '.', name.length))
        advice = "write its name with dots, as in application.properties";
    if (!advice && is_misspelt_property(name, nearest))
        async__report(report, place, "unknown key '%.*s'; the nearest is '%s'", SPAN_SHOWN(name),
                      nearest);
    else
        async__report(report, place, "the Spring property '%.*s' is not supported; %s",
                      SPAN_SHOWN(name), advice ? advice : remove_it);
}

static void report_key(struct report *report, struct place place, struct span name,
                       const char *owner_name, const char *nearest)
{
    const char *advice =
        advice_for(name, bean_properties, sizeof bean_properties / sizeof *bean_properties);
    if (!advice)
        advice = advice_for(name, annotation_attributes,
                            sizeof annotation_attributes / sizeof *annotation_attributes);
    char owner[POLICY_MAX_NAME + sizeof " for ''"] = "";
    if (owner_name)
        snprintf(owner, sizeof owner, " for '%s'", owner_name);
    if (advice)
        async__report(report, place, "the Spring property '%.*s' is not supported; %s",
                      SPAN_SHOWN(name), advice);
    else if (async__word_is_near(name, nearest))
        async__report(report, place, "unknown key '%.*s'%s; the nearest is '%s'", SPAN_SHOWN(name),
                      owner, nearest);
    else
        async__report(report, place, "unknown key '%.*s'%s; 'man 5 asyncgen' lists the keys",
                      SPAN_SHOWN(name), owner);
}

void async__report_unknown_key(struct report *report, struct place place, struct span name,
                               const char *executor)
{
    enum policy_field field = async__policy_key_find(name, POLICY_OF_FUNCTION);
    if (field != POLICY_FIELD_COUNT)
        async__report(report, place,
                      "%s is a key of a function, not of an executor; put it under [function NAME]",
                      async__policy_key_name(field));
    else
        report_key(report, place, name, executor, async__key_nearest(name));
}

void async__report_unknown_function_key(struct report *report, struct place place, struct span name,
                                        const char *function)
{
    const struct key *key = async__key_find(name);
    if (key)
        async__report(report, place,
                      "%s is a key of an executor, not of a function; put it under the heading of "
                      "the executor that '%s' is marked with",
                      key->name, function);
    else
        report_key(report, place, name, function, async__key_nearest_for_function(name));
}
