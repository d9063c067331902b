#include "validate/validate.h"

#include "model/forms.h"
#include "validate/slots.h"

#include <asyncgen/stub.h>
#include <string.h>
#include <strings.h>

static const struct refusal {
    enum trait trait;
    bool only_with_proxy; /* stubs can call such a function as well as anyone */
    const char *cause, *cure;
} refusals[] = {
    {TRAIT_STATIC, false, "is static, so the generated file cannot call it",
     "declare it without static, and define it in a source file"},
    {TRAIT_INLINE, true, "is inline, so calls would bypass the generated code",
     "declare it without inline, and define it in a source file"},
    {TRAIT_DEFINED, true, "is defined in the header", "move its body to a source file"},
    {TRAIT_UNPROTOTYPED, false, "has no prototype", "list its parameters, or write (void)"},
    {TRAIT_VARIADIC, false, "is variadic, so its arguments cannot be copied",
     "mark a function with fixed parameters, and call that from this one"},
    {TRAIT_ASM_LABEL, true, "has an asm label, so its body cannot be renamed",
     "remove the label, or mark a wrapper"},
    {TRAIT_PURE, true, "is declared pure, so the compiler could drop or merge its submissions",
     "remove the attribute, or mark a wrapper"},
    {TRAIT_CONST, true, "is declared const, so the compiler could drop or merge its submissions",
     "remove the attribute, or mark a wrapper"},
    {TRAIT_CONVENTION, true, "has a calling convention that generated code would not share",
     "remove the attribute, or mark a wrapper"},
    {TRAIT_NORETURN, false, "is declared noreturn, but a submission returns",
     "remove the attribute, or mark a wrapper"},
};

static void check_traits(const struct function *function, const struct rules *rules)
{
    unsigned traits = function->traits;
    /* A static inline definition gets one error and not three, since it has one cure. */
    if (traits & TRAIT_STATIC)
        traits &= ~(unsigned)TRAIT_INLINE;
    if (traits & (TRAIT_STATIC | TRAIT_INLINE))
        traits &= ~(unsigned)TRAIT_DEFINED;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const struct refusal *refusal = &refusals[i];
        if (!(traits & refusal->trait) || (refusal->only_with_proxy && rules->stubs_only))
            continue;
        report_error(function->place, "'%s' %s", function->name, refusal->cause);
        report_cure("%s%s", refusal->cure,
                    function->is_in_region ? "; or move it out of ASYNC_BEGIN and ASYNC_END" : "");
    }
}

static void check_attributes(const struct function *function)
{
    if (!function->has_proxy || !function->unshareable)
        return;
    report_error(function->place,
                 "'%s' has the attribute %s, which its proxy and its body would both get",
                 function->name, function->unshareable);
    report_cure("put the attribute on a wrapper that is not marked");
}

static const char *executor_names(const struct settings *executors)
{
    struct text names = {0};
    for (size_t i = 0; i < executors->count; i++)
        text_format(&names, "%s%s", i ? ", " : "", executors->executors[i].name);
    return text_string(&names);
}

/* `reported` holds the lines already refused, so that a region gets one error. */
static void check_executor(struct function *function, const struct rules *rules,
                           struct table *reported)
{
    if (!rules->executors)
        return;
    for (size_t i = 0; i < rules->executors->count; i++) {
        const struct settings_executor *executor = &rules->executors->executors[i];
        if (strcasecmp(executor->name, function->executor) == 0) {
            function->executor = executor->name;
            function->is_fork_join = executor->config.type == ASYNC_TYPE_FORK_JOIN;
            function->is_durable = executor->config.type == ASYNC_TYPE_DURABLE;
            return;
        }
    }
    const char *key = format("%u %s", function->executor_place.line, function->executor);
    if (table_get(reported, key))
        return;
    table_put(reported, key, function);
    report_error(function->executor_place, "no executor is named \"%s\"", function->executor);
    if (rules->settings_path)
        report_cure("add a section [%s] to %s, or use one of: %s", function->executor,
                    rules->settings_path, executor_names(rules->executors));
    else
        report_cure("declare it in a settings file, and pass that with --settings");
}

static size_t round_up(size_t size, size_t align)
{
    return (size + align - 1) / align * align;
}

static void check_frame(const struct function *function, size_t pointer_size)
{
    size_t size = function->result.type.size;
    size_t align = function->result.type.align;
    size_t strictest = function->result.count ? function->result.type.element.align : 1;
    if (function->is_durable) { /* its frame has a spare pointer after the result */
        size = round_up(size, pointer_size) + pointer_size;
        align = round_up(align, pointer_size);
    }
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *slot = &function->parameters[i];
        size = round_up(size, slot->type.align) + slot->type.size;
        if (slot->type.align > align)
            align = slot->type.align;
        if (slot->count && slot->type.element.align > strictest)
            strictest = slot->type.element.align;
    }
    if (align > ASYNC_MAX_ALIGN || strictest > ASYNC_MAX_ALIGN) {
        report_error(function->place, "'%s' needs an alignment of %zu bytes; the limit is %d",
                     function->name, align > strictest ? align : strictest, ASYNC_MAX_ALIGN);
        report_cure("pass the aligned object by a pointer marked ASYNC_BORROW or ASYNC_OWN");
    } else if (round_up(size, align) > ASYNC_MAX_FRAME) {
        report_error(function->place,
                     "the arguments and result of '%s' take %zu bytes; the limit is %d",
                     function->name, round_up(size, align), ASYNC_MAX_FRAME);
        report_cure("pass large objects by a pointer marked ASYNC_COPY(1) or ASYNC_OWN");
    }
}

static void check_signature(const struct header *header, struct function *function,
                            const struct rules *rules)
{
    if (function->parameter_count > ASYNC_MAX_PARAMETERS) {
        report_error(function->place, "'%s' has %zu parameters; the limit is %d", function->name,
                     function->parameter_count, ASYNC_MAX_PARAMETERS);
        report_cure("group them in a struct");
        return;
    }
    for (size_t i = 0; i <= function->parameter_count; i++)
        validate_slot(function, function_slot(function, i), rules->stubs_only);
    check_frame(function, header->pointer_size);
}

/*
 * Adds the names of the function's stubs to `generated`, which maps each to its function. Reports
 * the first one that is taken, and returns false.
 */
static bool claim_names(const struct header *header, const struct function *function,
                        const char *stem, struct table *generated)
{
    struct list suffixes = stub_suffixes(function);
    for (size_t i = 0; i < suffixes.count; i++) {
        bool is_tag = strcmp(suffixes.items[i], "frame") == 0;
        const char *name =
            format("%s%s_%s", is_tag ? "struct " : "", stem, (char *)suffixes.items[i]);
        const struct place *taken = table_get(&header->names, name);
        const struct function *rival = table_get(generated, name);
        table_put(generated, name, (void *)function);
        if (!taken && !rival)
            continue;
        if (taken)
            report_error(function->place, "'%s' would generate '%s', which is already declared %s",
                         function->name, name,
                         taken->line ? format("at %s:%u", taken->file, taken->line) : "by a flag");
        else
            report_error(function->place, "'%s' would generate '%s', and so would '%s'",
                         function->name, name, rival->name);
        report_cure("rename its stubs: put ASYNC_AS(another_name) before it");
        return false;
    }
    return true;
}

static void check_names(const struct header *header, const struct function *function,
                        struct table *generated)
{
    if (!is_identifier(function->stub_name)) {
        report_error(function->renamed.place, "%s does not give a name",
                     marker_spelling(function->renamed));
        report_cure("write one identifier, with no quotes");
    } else if (claim_names(header, function, function->stub_name, generated) &&
               strcmp(function->link_name, function->stub_name) != 0) {
        claim_names(header, function, function->link_name, generated);
    }
}

void validate_header(struct header *header, const struct rules *rules)
{
    struct table reported = {0};
    struct table generated = {0};
    for (size_t i = 0; i < header->functions.count; i++) {
        struct function *function = header->functions.items[i];
        unsigned earlier_errors = report_error_count();
        function->has_proxy = !rules->stubs_only && function_is_proxied(function);
        check_executor(function, rules, &reported);
        check_traits(function, rules);
        check_attributes(function);
        check_signature(header, function, rules);
        check_names(header, function, &generated);
        function->is_accepted = report_error_count() == earlier_errors;
    }
}
