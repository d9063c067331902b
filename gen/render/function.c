/* Chooses among the macros of function.m4 and slot.m4, and gives them their lists. */
#include "render/function.h"

#include "model/forms.h"
#include "model/names.h"
#include "render/literal.h"

#include <string.h>

struct job {
    struct m4 *m4;
    const struct header *header;
    struct function *function;
    bool has_proxy, has_result, has_frame;
};

typedef const char *(*slot_text)(const struct job *job, const struct slot *slot);

static const char *local(const struct job *job, enum local which)
{
    return job->header->locals[which];
}

static const char *declaration(const struct job *job, const struct slot *slot)
{
    (void)job;
    return spelling_declare(slot->type.spelling, slot->variable);
}

/* With its array bounds, or the compiler warns that the definition differs. */
static const char *declaration_as_written(const struct job *job, const struct slot *slot)
{
    (void)job;
    struct spelling declared = slot->type.declared;
    return spelling_declare(*declared.after == '[' ? declared : slot->type.spelling,
                            slot->variable);
}

static const char *argument(const struct job *job, const struct slot *slot)
{
    (void)job;
    return slot->variable;
}

static const char *stored_value(const struct slot *slot)
{
    return format("%s%s", slot->type.is_variably_modified ? "(void *)" : "", slot->variable);
}

static const char *initializer(const struct job *job, const struct slot *slot)
{
    (void)job;
    return format(".%s = %s", slot->variable, stored_value(slot));
}

static const char *from_call(const struct job *job, const struct slot *slot)
{
    return format("%s->%s", local(job, LOCAL_CALL), slot->variable);
}

static const char *from_fork(const struct job *job, const struct slot *slot)
{
    return format("%s->call.%s", local(job, LOCAL_FRAME), slot->variable);
}

/* A struct may have const members, which forbid assignment. */
static const char *into_fork(const struct job *job, const struct slot *slot)
{
    const char *member = from_fork(job, slot);
    if (slot->type.kind == TYPE_RECORD)
        return format("    __builtin_memcpy((void *)&%s, &%s, sizeof %s);\n", member,
                      slot->variable, slot->variable);
    return format("    %s = %s;\n", member, stored_value(slot));
}

/* The parameters from `first` on, each after `lead` and with `between` between them. */
static const char *each(const struct job *job, size_t first, slot_text text_of, const char *lead,
                        const char *between)
{
    struct text text = {0};
    for (size_t i = first; i < job->function->parameter_count; i++) {
        text_put(&text, i > first ? between : lead);
        text_put(&text, text_of(job, &job->function->parameters[i]));
    }
    return text_string(&text);
}

static const char *listed(const struct job *job, slot_text text_of, const char *if_none)
{
    return job->function->parameter_count ? each(job, 0, text_of, "", ", ") : if_none;
}

/* The statement that fills a frame from the parameters from `first` on. */
static const char *frame_filling(const struct job *job, size_t first)
{
    if (!job->has_frame)
        return "";
    const char *values = each(job, first, initializer, "", ", ");
    return format("    struct %s__call %s = {%s};\n", job->function->name, local(job, LOCAL_CALL),
                  *values ? values : "0");
}

static const char *frame_definition(const struct job *job)
{
    struct function *function = job->function;
    struct text text = {0};
    if (!job->has_frame)
        return "";
    text_format(&text, "struct %s__call {\n", function->name);
    if (job->has_result)
        text_format(&text, "    %s;\n", slot_member(&function->result));
    for (size_t i = 0; i < function->parameter_count; i++)
        text_format(&text, "    %s;\n", slot_member(&function->parameters[i]));
    text_put(&text, "};\n\n");
    return text_string(&text);
}

void render_name(struct m4 *m4, const struct function *function)
{
    m4_set(m4, "NAME", function->name);
}

static void set_fields(const struct job *job)
{
    struct m4 *m4 = job->m4;
    const struct function *function = job->function;
    struct spelling result = function->result.type.spelling;
    const char *future = function->result.type.kind == TYPE_FUTURE && !*result.after
                             ? result.before
                             : format("ASYNC_FUTURE(%s)", spelling_name(result));
    if (function->result.type.kind == TYPE_FUTURE && *result.after)
        future = format("__typeof__(%s)", spelling_name(result));
    const char *plain = format(function->is_also_macro ? "(%s)" : "%s", function->name);

    render_name(m4, function);
    m4_set(m4, "PLAIN_NAME", plain);
    m4_set(m4, "BODY", job->has_proxy ? format("%s_direct", function->name) : plain);
    m4_set(m4, "EXECUTOR", literal_of(function->executor));
    m4_set(m4, "EXPORT",
           function->visibility
               ? format("__attribute__((visibility(\"%s\"))) ", function->visibility)
               : "");
    m4_set(m4, "FUTURE", future);
    m4_set(m4, "RETURNS", spelling_declare((struct spelling){result.before, ""}, ""));
    m4_set(m4, "RETURNS_AFTER", result.after);
    m4_set(m4, "RETURN", job->has_result ? "return " : "");
    m4_set(m4, "PARAMETERS", listed(job, declaration, "void"));
    m4_set(m4, "MORE_PARAMETERS", each(job, 0, declaration, ", ", ", "));
    m4_set(m4, "ARGUMENTS", listed(job, argument, ""));
    m4_set(m4, "FILL_FRAME", frame_filling(job, 0));
    m4_set(m4, "FRAME_ADDRESS", job->has_frame ? format("&%s", local(job, LOCAL_CALL)) : "NULL");
    m4_set(m4, "MORE_ARGUMENTS", function->parameter_count ? ", ..." : "");
    m4_set(m4, "MORE_VALUES", function->parameter_count ? ", __VA_ARGS__" : "");
}

static const char *carry_name(enum carry carry, bool is_result)
{
    static const char *const names[] = {
        [CARRY_VALUE] = "VALUE",   [CARRY_STRING] = "STRING", [CARRY_COPY] = "ARRAY",
        [CARRY_BORROW] = "BORROW", [CARRY_STATIC] = "STATIC", [CARRY_OWN] = "OWN",
        [CARRY_SHARED] = "SHARED", [CARRY_FUTURE] = "OWN",
    };
    return is_result && carry == CARRY_FUTURE ? "FUTURE" : names[carry];
}

static void add_handler(const struct job *job, const struct slot *slot, const char *role,
                        struct handler handler, struct text *entry)
{
    const char *value = format("*%s", local(job, LOCAL_SLOT));
    bool is_pointer = slot->type.kind == TYPE_POINTER || slot->type.kind == TYPE_FUTURE;
    struct spelling held =
        slot->type.is_variably_modified ? (struct spelling){"void *", ""} : slot->type.spelling;
    m4_set(job->m4, "VARIABLE", slot->variable);
    m4_set(job->m4, "ROLE", role);
    m4_set(job->m4, "SLOT_DECLARATION",
           spelling_declare(spelling_pointer_to(held), local(job, LOCAL_SLOT)));
    m4_set(job->m4, "HANDLING", handler_call(slot, handler, value));
    m4_set_condition(job->m4, "IF_POINTER", is_pointer);
    m4_expand(job->m4, "HANDLER");
    text_format(entry, ",\n        .%s = %s__%s_%s", role, job->function->name, role,
                slot->variable);
}

static void add_count(const struct job *job, const struct slot *slot, struct text *entry)
{
    const struct element *element = &slot->type.element;
    m4_set(job->m4, "VARIABLE", slot->variable);
    m4_set(job->m4, "COUNT", slot->count);
    m4_set_condition(job->m4, "IF_READS_FRAME",
                     strstr(slot->count, format("%s->", local(job, LOCAL_CALL))) != NULL);
    m4_expand(job->m4, "COUNTER");
    /* Bytes of no stated type may be read as any. */
    text_format(entry, ",\n        .element_size = %s,\n        .element_align = _Alignof(%s)",
                element->is_void ? "1" : format("sizeof(%s)", element->name),
                element->is_void ? "max_align_t" : element->name);
    text_format(entry, ",\n        .count = %s__count_%s", job->function->name, slot->variable);
}

/* Renders the slot's helper functions, and returns its struct async_slot. */
static const char *slot_entry(const struct job *job, const struct slot *slot)
{
    bool is_result = slot == &job->function->result;
    enum carry carry = slot_carry(job->function, slot);
    struct text entry = {0};
    text_format(&entry, "{ASYNC__%s(%s__call, %s), .carry = ASYNC_CARRY_%s",
                is_result && carry == CARRY_FUTURE ? "RETURNED_FUTURE" : "MEMBER",
                job->function->name, slot->variable, carry_name(carry, is_result));
    if (!is_result && carry == CARRY_FUTURE)
        text_format(&entry, ", .is_future = true");
    if (slot->count)
        add_count(job, slot, &entry);
    if (slot->retain.name)
        add_handler(job, slot, "retain", slot->retain, &entry);
    if (slot->release.name)
        add_handler(job, slot, "release", slot->release, &entry);
    if (carry == CARRY_FUTURE && !is_result) {
        struct slot future = *slot;
        future.type.writable = NULL;
        add_handler(job, &future, "release", (struct handler){"async_release", false}, &entry);
    }
    text_put(&entry, "}");
    return text_string(&entry);
}

static void render_description(const struct job *job, bool forks)
{
    struct m4 *m4 = job->m4;
    const struct function *function = job->function;
    m4_set(m4, "FRAME_DEFINITION", frame_definition(job));
    m4_expand(m4, forks ? "SHARED_FRAME" : "PRIVATE_FRAME");
    m4_set(m4, "FROM_CALL", listed(job, from_call, ""));
    if (function->result.type.kind == TYPE_RECORD)
        m4_expand(m4, "RUN_FOR_RECORD");
    else if (job->has_result)
        m4_expand(m4, "RUN_FOR_VALUE");
    else
        m4_expand(m4, job->has_frame ? "RUN_FOR_EFFECT" : "RUN_WITHOUT_FRAME");

    m4_set(m4, "PARAMETER_SLOTS", each(job, 0, slot_entry, "", ",\n    "));
    m4_set(m4, "RESULT_SLOT",
           job->has_result ? slot_entry(job, &function->result) : "{.type = ASYNC__VOID_CODE}");
    m4_set(m4, "PARAMETER_COUNT", format("%zu", function->parameter_count));
    m4_set_condition(m4, "IF_PARAMETERS", function->parameter_count > 0);
    m4_set_condition(m4, "IF_FRAME", job->has_frame);
    m4_set_condition(m4, "IF_FORKS", forks);
    m4_expand(m4, "DESCRIPTION");
}

static void render_unavailable(const struct job *job, const char *form, const char *obstacle)
{
    m4_set(job->m4, "FORM", form);
    m4_set(
        job->m4, "OBSTACLE",
        literal_of(format("asyncgen: there is no %s_%s: %s", job->function->name, form, obstacle)));
    m4_expand(job->m4, "UNAVAILABLE");
}

static const char *checked_input(const struct job *job, const char *form, size_t index)
{
    const struct slot *slot = &job->function->parameters[index];
    const char *type = spelling_name(slot->type.spelling);
    return format(
        "ASYNC_STUB_INPUT(%s, %s, %s)", local(job, index ? LOCAL_INPUT2 : LOCAL_INPUT), type,
        literal_of(format("asyncgen: %s_%s needs a future of %s for %s", job->function->name, form,
                          type, slot_title(job->function, slot))));
}

static void render_stage(const struct job *job, enum form form)
{
    struct m4 *m4 = job->m4;
    size_t fed = form == FORM_THEN ? 1 : 2;
    const char *name = fed == 1 ? "then" : "then_both";
    const char *obstacle = form_obstacle(job->function, form);
    if (obstacle) {
        render_unavailable(job, name, obstacle);
        return;
    }
    m4_set(m4, "CHECKED_INPUT", checked_input(job, name, 0));
    if (fed == 2)
        m4_set(m4, "CHECKED_INPUT2", checked_input(job, name, 1));
    m4_set(m4, "OTHER_PARAMETERS", each(job, fed, declaration, ", ", ", "));
    m4_set(m4, "FILL_OTHERS", frame_filling(job, fed));
    m4_set_condition(m4, "IF_OTHERS", job->function->parameter_count > fed);
    m4_expand(m4, fed == 1 ? "THEN" : "THEN_BOTH");
}

static void render_plain_name(const struct job *job)
{
    if (!job->has_proxy) {
        m4_expand(job->m4, "INLINE_DIRECT");
        return;
    }
    m4_set(job->m4, "SYMBOL", job->function->symbol);
    m4_set(job->m4, "PARAMETERS_AS_WRITTEN", listed(job, declaration_as_written, "void"));
    m4_expand(job->m4, job->has_result ? "FUTURE_PROXY" : "VOID_PROXY");
}

static void render_fork(const struct job *job, const char *obstacle)
{
    if (obstacle) {
        render_unavailable(job, "fork", obstacle);
        return;
    }
    m4_set(job->m4, "INTO_FORK", each(job, 0, into_fork, "", ""));
    m4_set(job->m4, "FROM_FORK", listed(job, from_fork, ""));
    m4_set_condition(job->m4, "IF_RESULT", job->has_result);
    m4_expand(job->m4, "FORK");
}

void render_function(struct m4 *m4, const struct header *header, struct function *function,
                     bool has_proxy)
{
    bool has_result = function->result.type.kind != TYPE_VOID;
    struct job job = {m4,        header,     function,
                      has_proxy, has_result, has_result || function->parameter_count > 0};
    const char *fork_obstacle = function->is_fork_join ? form_obstacle(function, FORM_FORK) : NULL;
    const char *every_obstacle = form_obstacle(function, FORM_EVERY);

    set_fields(&job);
    m4_expand(m4, "HEADING");
    render_description(&job, function->is_fork_join && !fork_obstacle);
    m4_expand(m4, "SUBMITTERS");
    if (every_obstacle)
        render_unavailable(&job, "every", every_obstacle);
    else
        m4_expand(m4, "EVERY");
    render_stage(&job, FORM_THEN);
    render_stage(&job, FORM_THEN_BOTH);
    render_plain_name(&job);
    if (function->is_fork_join)
        render_fork(&job, fork_obstacle);
}
