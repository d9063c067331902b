#include "render/slot.h"

#include "model/count.h"
#include "model/names.h"
#include "render/literal.h"

#include <string.h>

/* The runtime's name for how it travels. */
static const char *carry_name(enum carry carry, bool is_result)
{
    static const char *const names[][2] = {
        [CARRY_VALUE] = {"VALUE", "VALUE"},    [CARRY_STRING] = {"STRING", "STRING"},
        [CARRY_COPY] = {"ARRAY", "ARRAY"},     [CARRY_BORROW] = {"BORROW", "BORROW"},
        [CARRY_STATIC] = {"STATIC", "STATIC"}, [CARRY_OWN] = {"OWN", "OWN"},
        [CARRY_SHARED] = {"SHARED", "SHARED"}, [CARRY_CLONE] = {"SHARED", "OWN"},
        [CARRY_FUTURE] = {"OWN", "FUTURE"},
    };
    return names[carry][is_result];
}

static void set_count(const struct object *object, const struct slot *slot)
{
    const struct element *element = &slot->type.element;
    set_flag(object, "has_count", slot->count != NULL);
    if (!slot->count)
        return;
    set_text(object, "count", slot->count);
    set_flag(object, "count_reads_frame", strstr(slot->count, COUNT_FRAME "->") != NULL);
    set_flag(object, "counts_bytes", element->is_void || slot->marker.kind == MARKER_BYTES);
    set_flag(object, "has_sized_element", element->size > 0);
    set_text(object, "element", element->name);
}

static struct object *hook_object(struct m4 *m4, const struct slot *slot, enum role role,
                                  struct handler handler)
{
    static const char *const roles[ROLES] = {
        [ROLE_CLONE] = "clone", [ROLE_RETAIN] = "retain", [ROLE_RELEASE] = "release"};
    struct object *object = m4_object(m4);
    set_text(object, "role", roles[role]);
    set_flag(object, "clones", role == ROLE_CLONE);
    set_text(object, "call", handler_call(slot, handler, "async_value"));
    return object;
}

static void set_hooks(const struct object *object, const struct slot *slot, bool is_future_argument)
{
    struct list hooks = {0};
    for (enum role role = 0; role < ROLES; role++)
        if (slot->handlers[role].name)
            list_add(&hooks, hook_object(object->m4, slot, role, slot->handlers[role]));
    if (is_future_argument)
        list_add(&hooks, hook_object(object->m4, slot, ROLE_RELEASE,
                                     (struct handler){"async_release", false}));
    set_list(object, "hooks", "HOOK", hooks);
    set_flag(object, "has_hooks", hooks.count > 0);
    if (!hooks.count)
        return;
    struct spelling stored = slot_stored_type(slot);
    set_text(object, "value_pointer", spelling_declare(spelling_pointer_to(stored), "async_value"));
    set_text(object, "copy_variable", spelling_declare(stored, "async_copy"));
    set_flag(object, "is_pointer",
             slot->type.kind == TYPE_POINTER || slot->type.kind == TYPE_FUTURE);
}

static void set_ordering(const struct object *object, const struct slot *slot)
{
    static const char *const roles[] = {[ORDERING_NONE] = "NONE",
                                        [ORDERING_STRING_KEY] = "STRING_KEY",
                                        [ORDERING_NUMBER_KEY] = "NUMBER_KEY",
                                        [ORDERING_POINTER_KEY] = "POINTER_KEY",
                                        [ORDERING_PRIORITY] = "PRIORITY"};
    set_flag(object, "has_role", slot->ordering != ORDERING_NONE);
    if (slot->ordering == ORDERING_NONE)
        return;
    set_text(object, "role", roles[slot->ordering]);
    set_text(object, "role_title", slot->ordering == ORDERING_PRIORITY ? "priority" : "key");
    set_flag(object, "is_integral", slot->type.is_integral);
    set_flag(object, "points_to_char", points_to_char(&slot->type));
}

/* For the first two parameters, which a future can feed. */
static void set_input(const struct object *object, const char *input, const char *title,
                      const struct slot *slot)
{
    const char *type = spelling_name(slot->type.spelling);
    const char *literal = literal_of(type);
    set_text(object, "input", input);
    set_text(object, "title", title);
    set_text(object, "type", type);
    set_text(object, "type_in_string", copy_text(literal + 1, strlen(literal) - 2));
}

struct object *slot_object(struct m4 *m4, const struct header *header,
                           const struct function *function, const struct slot *slot)
{
    const struct type *type = &slot->type;
    bool is_result = slot == &function->result;
    bool is_future = slot->carry == CARRY_FUTURE;
    struct object *object = m4_object(m4);
    set_text(object, "variable", slot->variable);
    set_text(object, "member", spelling_declare(slot_stored_type(slot), slot->variable));
    set_text(object, "carry", carry_name(slot->carry, is_result));
    set_flag(object, "is_record", type->kind == TYPE_RECORD);
    set_flag(object, "is_adopted", is_future && is_result);
    set_flag(object, "is_future_argument", is_future && !is_result);
    set_count(object, slot);
    set_ordering(object, slot);
    set_hooks(object, slot, is_future && !is_result);
    if (is_result)
        return object;

    struct spelling written = *type->declared.after == '[' ? type->declared : type->spelling;
    set_text(object, "declaration", spelling_declare(type->spelling, slot->variable));
    set_text(object, "as_written", spelling_declare(written, slot->variable));
    set_flag(object, "is_variably_modified", type->is_variably_modified);
    if (slot - function->parameters < 2)
        set_input(object, header->locals[slot == function->parameters ? LOCAL_INPUT : LOCAL_INPUT2],
                  slot_title(function, slot), slot);
    return object;
}
