#include "policy_rules.h"

#include "durable.h"

#include <string.h>

enum {
    LONG_NAME = 8 /* bytes; two slips in a name this long are still taken for a typo */
};

struct review {
    struct drafts *drafts;
    enum settings_stage stage;
    struct report *warnings;
};

static bool gives(const struct policy_draft *draft, enum policy_field field)
{
    return draft && async__section_gives(&draft->section, field);
}

static struct function_draft *draft_of(const struct review *review, const char *function)
{
    return async__function_find(&review->drafts->functions.bound, async__span(function));
}

static const struct policy_draft *own_policy(const struct review *review, const char *function)
{
    const struct function_draft *draft = draft_of(review, function);
    return draft ? &draft->policy : NULL;
}

static const struct draft *executor_of(const struct review *review, const char *name)
{
    for (size_t i = 0; name && i < review->drafts->count; i++)
        if (async__same_letters(async__span(name), review->drafts->items[i].name))
            return &review->drafts->items[i];
    return NULL;
}

/*
 * Whether a broken rule is an error, and not a warning. It is only a warning if the policy is built
 * in and the program is already running. The same goes for the generator if the section's name
 * differs in letter case, because another header may mark a function with exactly that name.
 */
static bool can_refuse(const struct review *review, struct policy_origin origin)
{
    if (origin.place.layer != LAYER_BUILT_IN || review->stage == SETTINGS_FOR_PROGRAM)
        return true;
    return review->stage == SETTINGS_FOR_HEADERS && !origin.differs_in_case;
}

static void turn_off(const struct review *review, const char *function, enum policy_field field,
                     struct place place)
{
    struct policy_section off = async__default_section;
    off.given = 1U << field;
    struct function_draft *draft = draft_of(review, function);
    if (!draft)
        draft = async__function_add(&review->drafts->functions.bound, async__span(function), place,
                                    review->drafts->report);
    if (draft)
        async__section_take(&draft->policy.section, &off, off.given);
}

static void check_retries(const struct review *review, const struct marked_function *function)
{
    const struct policy_draft *giver = own_policy(review, function->name);
    bool is_inherited = !gives(giver, POLICY_MAX_RETRIES);
    const struct draft *executor = executor_of(review, function->executor);
    if (is_inherited)
        giver = executor ? &executor->policy : NULL;
    /* Nobody asked for a durable executor's default retries, so they are dropped in silence. */
    if (!gives(giver, POLICY_MAX_RETRIES) && executor && async__draft_is_durable(executor))
        turn_off(review, function->name, POLICY_MAX_RETRIES, executor->given[FIELD_TYPE].place);
    if (!gives(giver, POLICY_MAX_RETRIES) || !giver->section.values.max_retries)
        return;

    struct policy_origin origin = giver->origins[POLICY_MAX_RETRIES];
    bool refuses = can_refuse(review, origin);
    async__report(
        refuses ? review->drafts->report : review->warnings, origin.place,
        "'%s' %s max-retries = %u%s, but it %s be retried, because its first attempt "
        "takes over an ASYNC_OWN argument or a future; set max-retries = 0 in [function %s]",
        function->name, is_inherited ? "inherits" : "has", giver->section.values.max_retries,
        is_inherited ? " from its executor" : "", refuses ? "cannot" : "will not", function->name);
    if (!refuses)
        turn_off(review, function->name, POLICY_MAX_RETRIES, origin.place);
}

static void check_cron(const struct review *review, const struct marked_function *function)
{
    const struct policy_draft *own = own_policy(review, function->name);
    if (!gives(own, POLICY_CRON) || !own->section.values.has_cron)
        return;
    struct policy_origin origin = own->origins[POLICY_CRON];
    bool refuses = can_refuse(review, origin);
    async__report(refuses ? review->drafts->report : review->warnings, origin.place,
                  "cron %s run '%s', because it has parameters; give the schedule to a function "
                  "with none, or pass async_cron() and the arguments to %s_every()",
                  refuses ? "cannot" : "will not", function->name, function->name);
    if (!refuses)
        turn_off(review, function->name, POLICY_CRON, origin.place);
}

static void check_unique(const struct review *review, const struct marked_function *function)
{
    const struct policy_draft *own = own_policy(review, function->name);
    const struct draft *executor = executor_of(review, function->executor);
    if (!gives(own, POLICY_UNIQUE) || !own->section.values.is_unique ||
        (executor && executor->was_durable))
        return;
    struct policy_origin origin = own->origins[POLICY_UNIQUE];
    bool refuses = can_refuse(review, origin);
    async__report(refuses ? review->drafts->report : review->warnings, origin.place,
                  "'%s' %s be unique, because its executor '%s' is not durable; give the executor "
                  "type = durable, or remove the key",
                  function->name, refuses ? "cannot" : "will not",
                  function->executor ? function->executor : "default");
    if (!refuses)
        turn_off(review, function->name, POLICY_UNIQUE, origin.place);
}

/* Only the generator can write the code that stores a function's arguments. */
static void check_signature(const struct review *review, const struct marked_function *function)
{
    const struct draft *executor = executor_of(review, function->executor);
    if (executor && async__draft_is_durable(executor) && executor->durable_layer != LAYER_BUILT_IN)
        async__report(review->drafts->report, executor->given[FIELD_TYPE].place,
                      "'%s' cannot become durable at run time, because its function '%s' was not "
                      "generated to be stored; put 'type = durable' in the settings given to the "
                      "generator, and build again",
                      executor->name, function->name);
}

/* Of two names that are equally near, one that has no section of its own is the likelier. */
static struct nearest nearest_marked(const struct review *review, const char *name)
{
    const struct function_drafts *functions = &review->drafts->functions;
    struct nearest nearest = {0};
    for (size_t i = 0; i < functions->marked_count; i++) {
        const char *marked = functions->marked[i].name;
        size_t errors = async__typing_errors(async__span(name), marked);
        if (nearest.word && errors == nearest.distance && draft_of(review, nearest.word))
            nearest.word = marked;
        async__nearest_offer(&nearest, marked, errors);
    }
    return nearest;
}

static bool looks_like_a_typo(const struct review *review, struct nearest nearest)
{
    return nearest.word && nearest.distance <= (strlen(nearest.word) < LONG_NAME ? 1U : 2U) &&
           !draft_of(review, nearest.word);
}

/* Whether only the last letter differs, as in step1 and step2. That is seldom a typo. */
static bool are_siblings(const char *a, const char *b)
{
    size_t length = strlen(a);
    return length == strlen(b) && strncmp(a, b, length - 1) == 0;
}

static void report_unmarked(const struct review *review, const struct function_draft *draft)
{
    static const char *const causes[] = {
        [SETTINGS_FOR_RUN] = "no function that is loaded is marked as",
        [SETTINGS_FOR_HEADERS] = "no function in these headers is marked as",
        [SETTINGS_FOR_PROGRAM] = "no function in these sources is marked as",
    };
    struct nearest nearest = nearest_marked(review, draft->name);
    bool is_certain = review->stage == SETTINGS_FOR_PROGRAM;
    if (!is_certain && !nearest.word)
        return;
    if (review->stage == SETTINGS_FOR_HEADERS && !looks_like_a_typo(review, nearest))
        return;

    bool refuses = is_certain || (review->stage == SETTINGS_FOR_HEADERS &&
                                  !are_siblings(draft->name, nearest.word));
    char hint[POLICY_MAX_NAME + sizeof "; the nearest is ''"] = "";
    if (nearest.word)
        snprintf(hint, sizeof hint, "; the nearest is '%s'", nearest.word);
    async__report(refuses ? review->drafts->report : review->warnings, draft->place,
                  "%s '%s'%s; if %s marks it, set optional = true in [function %s]",
                  causes[review->stage], draft->name, hint,
                  review->stage == SETTINGS_FOR_HEADERS ? "another header" : "a plug-in",
                  draft->name);
}

void async__policies_check(struct drafts *drafts, enum settings_stage stage,
                           struct report *warnings)
{
    const struct review review = {drafts, stage, warnings};
    const struct function_drafts *functions = &drafts->functions;
    for (size_t i = 0; i < functions->bound.count && !warnings->full && !drafts->report->full;
         i++) {
        const struct function_draft *draft = &functions->bound.items[i];
        if (!draft->policy.section.optional &&
            !async__marked_find(functions, async__span(draft->name)))
            report_unmarked(&review, draft);
    }
    for (size_t i = 0; i < functions->marked_count; i++) {
        const struct marked_function *function = &functions->marked[i];
        if (function->owns_argument)
            check_retries(&review, function);
        if (function->parameter_count)
            check_cron(&review, function);
        check_unique(&review, function);
        if (stage == SETTINGS_FOR_RUN && !function->has_signature)
            check_signature(&review, function);
    }
}
