#include "model/model.h"

bool points_to_char(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->element.is_char && !type->element.is_row;
}

const char *slot_title(const struct function *function, const struct slot *slot)
{
    if (slot == &function->result)
        return "the result";
    if (*slot->name)
        return format("%s '%s'", slot->is_member ? "member" : "parameter", slot->name);
    return format("parameter %td", slot - function->parameters + 1);
}

struct slot *function_slot(struct function *function, size_t index)
{
    return index < function->parameter_count ? &function->parameters[index] : &function->result;
}

const struct slot *function_borrowed(const struct function *function)
{
    for (size_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i].marker.kind == MARKER_BORROW)
            return &function->parameters[i];
    return NULL;
}

const struct slot *function_key(const struct function *function)
{
    for (size_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i].ordering_marker.kind == MARKER_KEY)
            return &function->parameters[i];
    return NULL;
}

bool function_owns_argument(const struct function *function)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *slot = &function->parameters[i];
        if (marker_is_lifetime(slot->marker) ? slot->marker.kind == MARKER_OWN
                                             : slot->type.kind == TYPE_FUTURE)
            return true;
    }
    return false;
}

bool function_is_proxied(const struct function *function)
{
    if (function->result.type.kind != TYPE_VOID)
        return function->result.type.kind == TYPE_FUTURE;
    return !function_borrowed(function);
}
