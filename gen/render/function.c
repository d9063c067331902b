#include "render/function.h"

#include "model/forms.h"
#include "render/literal.h"
#include "render/slot.h"

#include <string.h>

static void set_names(const struct object *object, const struct function *function)
{
    set_text(object, "name", function->name);
    set_text(object, "symbol", function->symbol);
    set_text(object, "stub_name", function->stub_name);
    set_text(object, "link_name", function->link_name);
    set_flag(object, "is_also_macro", function->is_also_macro);

    struct list aliases = {0};
    if (strcmp(function->stub_name, function->link_name) != 0) {
        struct list suffixes = stub_suffixes(function);
        list_add(&suffixes, "_replace"); /* async_replace pastes this name together */
        if (function->is_durable)
            list_add(&suffixes, "_find"); /* and async_find_call this one */
        for (size_t i = 0; i < suffixes.count; i++) {
            struct object *alias = m4_object(object->m4);
            set_text(alias, "suffix", suffixes.items[i]);
            list_add(&aliases, alias);
        }
    }
    set_list(object, "aliases", "ALIAS", aliases);
}

/* The type that its stubs return. */
static const char *future_of(const struct type *result)
{
    const char *name = spelling_name(result->spelling);
    if (result->kind != TYPE_FUTURE)
        return format("ASYNC_FUTURE(%s)", name);
    return *result->spelling.after ? format("__typeof__(%s)", name) : name;
}

/* What stands before the name of a function that returns the type. */
static const char *before_name(struct spelling type)
{
    return spelling_declare((struct spelling){type.before, ""}, "");
}

static void set_result_type(const struct object *object, const struct type *result)
{
    set_text(object, "future", future_of(result));
    set_text(object, "returns", before_name(result->spelling));
    set_text(object, "returns_after", result->spelling.after);
    set_text(object, "declared_result", before_name(result->declared));
    set_text(object, "declared_result_after", result->declared.after);
}

/* Returns the parameters' objects. */
static struct list set_slots(const struct object *object, const struct header *header,
                             const struct function *function)
{
    struct list parameters = {0};
    struct list members = {0};
    struct object *result = NULL;
    bool has_record = function->result.type.kind == TYPE_RECORD;
    if (function->result.type.kind != TYPE_VOID) {
        result = slot_object(object->m4, header, function, &function->result);
        list_add(&members, result);
    }
    for (size_t i = 0; i < function->parameter_count; i++) {
        struct object *slot = slot_object(object->m4, header, function, &function->parameters[i]);
        list_add(&parameters, slot);
        list_add(&members, slot);
        has_record |= function->parameters[i].type.kind == TYPE_RECORD;
    }
    set_object(object, "result", "SLOT", result);
    set_list(object, "parameters", "SLOT", parameters);
    set_list(object, "members", "SLOT", members);
    set_text(object, "parameter_count", format("%zu", parameters.count));
    set_flag(object, "has_result", result != NULL);
    set_flag(object, "has_parameters", parameters.count > 0);
    set_flag(object, "has_members", members.count > 0);
    set_flag(object, "has_frame", members.count > 0 || function->is_durable);
    set_flag(object, "has_record", has_record);
    return parameters;
}

static struct object *form_object(struct m4 *m4, const struct function *function, enum form form)
{
    const char *obstacle = form_obstacle(function, form);
    struct object *object = m4_object(m4);
    set_text(object, "suffix", form_suffix(form));
    set_flag(object, "is_possible", !obstacle);
    if (obstacle)
        set_text(object, "obstacle", literal_of(obstacle));
    return object;
}

static struct object *stage_object(struct m4 *m4, const struct function *function, enum form form,
                                   struct list parameters)
{
    struct object *object = form_object(m4, function, form);
    size_t fed = form_fed(form);
    struct list inputs = {0};
    struct list others = {0};
    for (size_t i = 0; i < parameters.count; i++)
        list_add(i < fed ? &inputs : &others, parameters.items[i]);
    set_text(object, "fed", format("%zu", fed));
    set_list(object, "inputs", "SLOT", inputs);
    set_list(object, "others", "SLOT", others);
    set_flag(object, "has_two_inputs", fed == 2);
    set_flag(object, "has_others", others.count > 0);
    return object;
}

static void set_forms(const struct object *object, const struct function *function,
                      struct list parameters)
{
    struct m4 *m4 = object->m4;
    struct list stages = {0};
    for (enum form form = FORM_THEN_RUN; form <= FORM_THEN_BOTH; form++)
        list_add(&stages, stage_object(m4, function, form, parameters));
    set_list(object, "stages", "FORM", stages);
    set_object(object, "every", "FORM", form_object(m4, function, FORM_EVERY));
    set_object(object, "fire", "FORM", form_object(m4, function, FORM_FIRE));
    set_object(object, "fork", "FORM",
               function->is_fork_join ? form_object(m4, function, FORM_FORK) : NULL);
    set_flag(object, "forks", function->is_fork_join && !form_obstacle(function, FORM_FORK));
}

struct object *function_object(struct m4 *m4, const struct header *header,
                               const struct function *function)
{
    struct object *object = m4_object(m4);
    set_names(object, function);
    set_result_type(object, &function->result.type);
    set_forms(object, function, set_slots(object, header, function));
    set_text(object, "executor", literal_of(function->executor));
    set_text(object, "type_attributes", function->type_attributes);
    set_flag(object, "is_durable", function->is_durable);
    set_flag(object, "has_proxy", function->has_proxy);
    set_flag(object, "has_visibility", function->visibility != NULL);
    if (function->visibility)
        set_text(object, "visibility", function->visibility);
    return object;
}
