/*
 * ASYNC_<EXECUTOR>_<KEY> and ASYNC_FUNCTION_<NAME>_<KEY> variables, into drafts. Names and keys
 * both hold underscores, so each underscore is tried as the border between them, and the best
 * reading wins.
 */
#include "layers.h"

#include "unknown.h"

#include <string.h>

static const char prefix[] = "ASYNC_";
static const char function_prefix[] = "FUNCTION_";

enum {
    MAX_VARIABLE_NAME = POLICY_MAX_NAME + 64 /* bytes; a longer one names nothing */
};

/* From the worst reading of a variable's name to the best. */
enum fit {
    FIT_NONE,
    FIT_UNKNOWN_KEY,      /* of a known executor or function */
    FIT_UNKNOWN_FUNCTION, /* with a policy key; a plug-in may bring the function */
    FIT_POLICY,           /* a policy key of a known executor or function */
    /* ASYNC_A_BLOCK_TIMEOUT is the block-timeout of "a", even if there is an "a-block". */
    FIT_EXECUTOR_KEY
};

struct reading {
    enum fit fit;
    struct draft *executor; /* or NULL, for a function */
    struct span owner, key;
};

struct choice {
    struct reading best, rival; /* the rival is as good as the best, or has FIT_NONE */
};

static bool is_reserved(struct span name)
{
    static const char *const reserved[] = {"SETTINGS",    "FORCE_SYNC", "TRACE",
                                           "TRACE_LIMIT", "TIMING",     "ORIGINS"};
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (async__same_letters(name, reserved[i]))
            return true;
    return false;
}

static void offer(struct choice *choice, struct reading reading)
{
    struct reading *best = &choice->best;
    /* An unknown key is blamed on the longest name that fits. */
    if (reading.fit > best->fit || (reading.fit == best->fit && reading.fit == FIT_UNKNOWN_KEY))
        *choice = (struct choice){.best = reading};
    else if (reading.fit == best->fit && reading.fit >= FIT_POLICY &&
             (!reading.executor || reading.executor != best->executor))
        choice->rival = reading;
}

static void offer_executors(struct drafts *drafts, struct span owner, struct span key,
                            struct choice *choice)
{
    for (size_t i = 0; i < drafts->count; i++) {
        struct draft *draft = &drafts->items[i];
        if (!async__same_word(owner, draft->name))
            continue;
        enum fit fit = FIT_UNKNOWN_KEY;
        if (async__key_find(key))
            fit = FIT_EXECUTOR_KEY;
        else if (async__policy_key_find(key, POLICY_OF_EXECUTOR) != POLICY_FIELD_COUNT)
            fit = FIT_POLICY;
        offer(choice, (struct reading){fit, draft, async__span(draft->name), key});
    }
}

/* How many of the functions that are marked or have a section match, and the name of one. */
static size_t match_functions(const struct function_drafts *functions, struct span typed,
                              bool (*matches)(struct span, const char *), const char **name)
{
    size_t count = 0;
    for (size_t i = 0; i < functions->marked_count + functions->bound.count; i++) {
        const char *known = i < functions->marked_count
                                ? functions->marked[i].name
                                : functions->bound.items[i - functions->marked_count].name;
        if (matches(typed, known) && (!count || strcmp(*name, known) != 0)) {
            *name = known;
            count++;
        }
    }
    return count;
}

/* As for an executor, SEND_MAIL may stand for sendMail, if nothing has exactly those letters. */
static bool is_known_function(const struct function_drafts *functions, struct span *typed)
{
    const char *name = NULL;
    if (match_functions(functions, *typed, async__same_letters, &name))
        return true;
    if (match_functions(functions, *typed, async__same_word, &name) != 1)
        return false;
    *typed = async__span(name);
    return true;
}

static void offer_function(const struct function_drafts *functions, struct span owner,
                           struct span key, struct choice *choice)
{
    const size_t skipped = sizeof function_prefix - 1;
    /* A function's name may end with an underscore, so a key may not begin with one. */
    if (owner.length <= skipped ||
        !async__same_letters((struct span){owner.at, skipped}, function_prefix) ||
        (key.length && key.at[0] == '_'))
        return;
    struct span name = async__span_from(owner, skipped);
    bool has_key = async__policy_key_find(key, POLICY_OF_FUNCTION) != POLICY_FIELD_COUNT;
    if (is_known_function(functions, &name))
        offer(choice, (struct reading){has_key ? FIT_POLICY : FIT_UNKNOWN_KEY, NULL, name, key});
    else if (has_key && async__is_identifier(name))
        offer(choice, (struct reading){FIT_UNKNOWN_FUNCTION, NULL, name, key});
}

static const char *key_name(const struct reading *reading)
{
    return reading->fit == FIT_EXECUTOR_KEY
               ? async__key_find(reading->key)->name
               : async__policy_key_name(async__policy_key_find(reading->key, POLICY_OF_FUNCTION));
}

static void report_ambiguity(const struct choice *choice, struct place place, struct report *report)
{
    const struct reading *a = &choice->best, *b = &choice->rival;
    async__report(report, place, "this could be %s%.*s.%s or %s%.*s.%s; set it in a file instead",
                  a->executor ? "" : "function.", SPAN_SHOWN(a->owner), key_name(a),
                  b->executor ? "" : "function.", SPAN_SHOWN(b->owner), key_name(b));
}

static void set_for_executor(struct drafts *drafts, const struct reading *reading,
                             struct span value, struct policy_origin origin)
{
    struct draft *draft = reading->executor;
    if (reading->fit == FIT_EXECUTOR_KEY) {
        const struct key *key = async__key_find(reading->key);
        async__draft_set(drafts, draft, key,
                         key->field == FIELD_PREFIX ? value : async__span_trim(value),
                         origin.place);
    } else if (reading->fit == FIT_POLICY) {
        async__policy_draft_set(&draft->policy, draft->name,
                                async__policy_key_find(reading->key, POLICY_OF_EXECUTOR), value,
                                origin, drafts->report);
    } else {
        async__report_unknown_key(drafts->report, origin.place, reading->key, draft->name);
        draft->broken = true;
    }
}

static void set_for_function(struct drafts *drafts, const struct reading *reading,
                             struct span value, struct policy_origin origin)
{
    struct function_draft *draft =
        async__function_mention(&drafts->functions, reading->owner, origin.place);
    if (!draft)
        return;
    if (reading->fit == FIT_UNKNOWN_KEY)
        async__report_unknown_function_key(drafts->report, origin.place, reading->key, draft->name);
    else
        async__policy_draft_set(&draft->policy, draft->name,
                                async__policy_key_find(reading->key, POLICY_OF_FUNCTION), value,
                                origin, drafts->report);
}

static void read_variable(struct drafts *drafts, struct span name, struct span value,
                          struct place place)
{
    struct choice choice = {0};
    for (size_t border = 1; border < name.length; border++) {
        if (name.at[border] != '_')
            continue;
        struct span owner = {name.at, border}, key = async__span_from(name, border + 1);
        offer_executors(drafts, owner, key, &choice);
        offer_function(&drafts->functions, owner, key, &choice);
    }
    struct policy_origin origin = {.place = place, .source = drafts->source};
    if (choice.rival.fit != FIT_NONE)
        report_ambiguity(&choice, place, drafts->report);
    else if (choice.best.executor)
        set_for_executor(drafts, &choice.best, value, origin);
    else if (choice.best.fit != FIT_NONE)
        set_for_function(drafts, &choice.best, value, origin);
}

void async__read_environment(struct drafts *drafts, char *const *environment)
{
    drafts->source++;
    for (; *environment && !drafts->report->full; environment++) {
        const char *variable = *environment;
        if (strncmp(variable, prefix, sizeof prefix - 1) != 0)
            continue;
        const char *start = variable + sizeof prefix - 1, *equals = strchr(start, '=');
        if (!equals || !equals[1])
            continue;
        struct span name = {start, (size_t)(equals - start)};
        /* No name that we know has a ':', and what follows one may be a password. */
        const char *colon = memchr(name.at, ':', name.length);
        if (colon)
            name.length = (size_t)(colon + 1 - start);
        if (name.length <= MAX_VARIABLE_NAME && !is_reserved(name))
            read_variable(drafts, name, async__span(equals + 1),
                          (struct place){variable, 0, LAYER_ENVIRONMENT});
    }
    async__functions_bind(&drafts->functions, drafts->source);
}
