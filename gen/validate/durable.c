#include "validate/durable.h"

#include "model/names.h"
#include "validate/defaults.h"
#include "validate/shapes.h"

#include <asyncgen/schema.h>
#include <string.h>

static bool refuse(const struct function *function, const struct slot *slot, const char *cause,
                   const char *cure)
{
    report_error(slot->place, "%s of '%s', which is durable, %s", slot_title(function, slot),
                 function->name, cause);
    report_cure("%s", cure);
    return false;
}

const char *stored_pointer_cure(const struct function *function, const struct slot *slot)
{
    return slot == &function->result
               ? "return a value, or an id by which the caller can look the object up; or mark it "
                 "ASYNC_STRING, ASYNC_COPY(count) or ASYNC_CLONE(copy, destroy)"
               : "pass a value, or an id by which the body can look the object up; or make it "
                 "const, and mark it ASYNC_STRING, ASYNC_COPY(count) or ASYNC_CLONE(copy, destroy)";
}

static bool check_name(const struct function *function, const struct slot *slot)
{
    if (!*slot->name)
        return refuse(function, slot, "has no name, and arguments are stored by name", "name it");
    if (slot->other_name)
        return refuse(function, slot,
                      format("is named '%s' in another declaration, and arguments are stored by "
                             "name",
                             slot->other_name),
                      "give the parameters the same names in each declaration");
    return true;
}

/* Just past the operand of a sizeof, which `at` follows. */
static const char *skip_operand(const char *at)
{
    at += strspn(at, " *");
    at += word_length(at);
    while (*at == '(' || *at == '[')
        at = skip_brackets(at);
    return at;
}

/* The count, without the operands of sizeof, which are not evaluated. */
static const char *evaluated_part(const char *count)
{
    struct text text = {0};
    for (const char *at = count; *at;) {
        size_t length = word_length(at);
        if (length == strlen("sizeof") && starts_with(at, "sizeof")) {
            at = skip_operand(at + length);
            text_put(&text, "1");
        } else {
            text_add(&text, at, length ? length : 1);
            at += length ? length : 1;
        }
    }
    return text_string(&text);
}

/* Why a worker could not safely work a count out from stored arguments; NULL if it could. */
static const char *count_hazard(const struct function *function, const char *count)
{
    count = evaluated_part(count);
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *other = &function->parameters[i];
        if (!*other->name || !expression_uses(count, other->name))
            continue;
        if (other->type.holds_pointer)
            return format("reads through a pointer, %s", slot_title(function, other));
        for (const char *at = count; (at = strchr(at, '[')); at++)
            if (expression_uses(copy_text(at, (size_t)(skip_brackets(at) - at)), other->name))
                return format("has %s in a subscript", slot_title(function, other));
    }
    return strstr(count, "->") ? "reads through a pointer" : NULL;
}

static bool check_elements(const struct function *function, struct slot *slot)
{
    const struct element *element = &slot->type.element;
    if (slot->marker.kind == MARKER_BYTES && !element->is_void && !element->is_character)
        return refuse(function, slot,
                      format("has %s, but only void and characters are stored as bytes",
                             marker_spelling(slot->marker)),
                      "count its elements with ASYNC_COPY(count), or make it a const void *");
    const char *hazard = count_hazard(function, slot->marker.argument);
    if (!hazard && slot->marker.kind == MARKER_COPY && element->row_length)
        hazard = count_hazard(function, element->row_length);
    if (hazard)
        return refuse(
            function, slot,
            format("has a count that a damaged stored call could make unsafe: it %s", hazard),
            "pass the count in an integer parameter");
    slot->storage = STORAGE_POINTER;
    return true;
}

static bool check_clone(const struct function *function, struct slot *slot)
{
    const struct type *type = &slot->type;
    if (points_to_char(type) && !type->bound)
        slot->storage = STORAGE_STRING;
    else if (type->kind == TYPE_RECORD)
        slot->storage = STORAGE_VALUE;
    else if (type->kind == TYPE_POINTER && type->element.is_record && !type->is_array)
        slot->storage = STORAGE_POINTER;
    else
        return refuse(function, slot,
                      "is cloned, but only a clone of one struct or of a char * can be stored",
                      stored_pointer_cure(function, slot));
    if (type->element.is_open_ended)
        return refuse(function, slot, "points to a struct that ends in an array of any length",
                      "pass that array in a parameter of its own, marked ASYNC_COPY(count)");
    return true;
}

static bool check_future(const struct function *function, struct slot *slot)
{
    if (slot != &function->result)
        return refuse(function, slot, "is a future, which exists only in this process",
                      format("take the future's value, and call %s_then", function->stub_name));
    if (slot->shape && slot->shape->holds_string)
        return refuse(function, slot,
                      "is a future whose value has a pointer, and nothing says how to copy that",
                      "return the value itself, marked ASYNC_STRING or ASYNC_CLONE(copy, destroy)");
    slot->storage = slot->shape ? STORAGE_VALUE : STORAGE_NONE;
    return true;
}

static bool choose_storage(const struct function *function, struct slot *slot)
{
    bool is_result = slot == &function->result;
    if (slot->ordering == ORDERING_POINTER_KEY)
        return refuse(function, slot,
                      "is a key that is compared by its address, which means nothing in another "
                      "process",
                      "mark an integer or a string that identifies the object");
    if (slot->type.kind == TYPE_FUTURE)
        return check_future(function, slot);
    if (slot->carry == CARRY_COPY)
        return check_elements(function, slot);
    if (slot->carry == CARRY_CLONE)
        return check_clone(function, slot);
    if (slot->carry == CARRY_VALUE) {
        slot->storage = slot->shape ? STORAGE_VALUE : STORAGE_NONE;
        return true;
    }
    if (slot->carry == CARRY_STRING ||
        (slot->carry == CARRY_OWN && is_result && points_to_char(&slot->type) &&
         !strcmp(slot->marker.argument, "free"))) {
        slot->storage = STORAGE_STRING;
        return true;
    }
    return refuse(function, slot,
                  format("has %s%s, but what it refers to exists only in this process",
                         marker_spelling(slot->marker),
                         slot->marker_is_inherited ? " from its type" : ""),
                  stored_pointer_cure(function, slot));
}

static bool check_parts(const struct function *function, const struct slot *slot)
{
    bool is_pointer = slot->storage == STORAGE_POINTER;
    if (!is_pointer && slot->storage != STORAGE_VALUE)
        return true;
    _Static_assert(ASYNC_MAX_STORED_DEPTH == 32, "the message states the limit");
    if (slot->shape->depth + is_pointer > ASYNC_MAX_STORED_DEPTH)
        return refuse(function, slot, "nests structs, arrays and pointers more than 32 deep",
                      "flatten the type, or pass its inner parts as parameters of their own");
    const char *root = slot == &function->result ? "result" : slot->name;
    struct misfit misfit = find_misfit(slot->shape, is_pointer ? format("%s[0]", root) : root);
    if (!misfit.cause)
        return true;
    return refuse(function, slot,
                  strcmp(misfit.path, root) == 0
                      ? misfit.cause
                      : format("cannot be stored: '%s' %s", misfit.path, misfit.cause),
                  misfit.cure);
}

bool validate_stored_slot(const struct function *function, struct slot *slot)
{
    return (slot == &function->result || check_name(function, slot)) &&
           choose_storage(function, slot) && check_parts(function, slot) &&
           validate_default(function, slot);
}
