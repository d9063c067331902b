#include "validate/ordering.h"

#include "validate/strings.h"

#include <stdint.h>

static bool refuse(const struct function *function, const struct slot *slot, const char *cause,
                   const char *cure)
{
    report_error(slot->ordering_marker.place, "%s does not fit %s of '%s': %s",
                 marker_spelling(slot->ordering_marker), slot_title(function, slot), function->name,
                 cause);
    report_cure("%s", cure);
    return false;
}

static bool is_key(const struct slot *slot)
{
    return slot->ordering_marker.kind == MARKER_KEY;
}

static bool check_unique(const struct function *function, const struct slot *slot)
{
    for (const struct slot *earlier = function->parameters; earlier < slot; earlier++)
        if (earlier->ordering_marker.kind == slot->ordering_marker.kind)
            return refuse(function, slot,
                          format("%s is already its %s", slot_title(function, earlier),
                                 is_key(slot) ? "key" : "priority"),
                          "keep one of the markers, or combine the two values in one parameter");
    return true;
}

static const char *lifetime_of(const struct slot *slot)
{
    return format("%s%s", marker_spelling(slot->marker),
                  slot->marker_is_inherited ? ", from its type," : "");
}

static bool check_integer(const struct function *function, struct slot *slot)
{
    if (slot->type.size > sizeof(uint64_t))
        return refuse(function, slot, "it is wider than 64 bits",
                      is_key(slot) ? "pass a 64-bit hash of it as well, and mark that"
                                   : "use a narrower type, such as int");
    if (slot->marker.kind == MARKER_CLONE)
        return refuse(function, slot, format("%s would change its value", lifetime_of(slot)),
                      "pass the original value as well, and mark that");
    slot->ordering = is_key(slot) ? ORDERING_NUMBER_KEY : ORDERING_PRIORITY;
    return true;
}

static bool check_pointer(const struct function *function, struct slot *slot)
{
    const struct type *type = &slot->type;
    bool is_char = points_to_char(type);
    bool is_counted = marker_counts(slot->marker);
    if (slot->marker.kind == MARKER_STRING || (may_be_string(function, slot) && !is_counted)) {
        slot->ordering = ORDERING_STRING_KEY;
        return true;
    }
    if (is_char && is_counted)
        return refuse(function, slot,
                      format("a key's text must end with a NUL, and %s does not promise one",
                             lifetime_of(slot)),
                      "pass a string with no count, or pass a hash of the text as well and mark "
                      "that");
    if (type->is_array)
        return refuse(function, slot, "it is an array, and its elements would not be compared",
                      is_char ? "add ASYNC_STRING if it ends with a NUL; otherwise pass a hash of "
                                "it as well, and mark that"
                              : "pass a hash of it as well, and mark that; or declare a pointer, "
                                "to compare addresses");
    if (is_char)
        return refuse(function, slot, "a char * could be compared by its text or by its address",
                      "for the text, make it const char * or add ASYNC_STRING; for the address, "
                      "make it void *");
    if (is_counted || slot->marker.kind == MARKER_CLONE)
        return refuse(function, slot,
                      format("a pointer is compared by its address, and %s gives each call a copy "
                             "at another address",
                             lifetime_of(slot)),
                      "mark an integer or a string that identifies the object; or pass the object "
                      "itself, with ASYNC_SHARED, ASYNC_BORROW or ASYNC_STATIC");
    slot->ordering = ORDERING_POINTER_KEY;
    return true;
}

bool validate_ordering(const struct function *function, struct slot *slot)
{
    if (slot->ordering_marker.kind == MARKER_NONE)
        return true;
    if (!check_unique(function, slot))
        return false;
    if (slot->type.is_integral)
        return check_integer(function, slot);
    if (!is_key(slot))
        return refuse(function, slot, "it is not an integer",
                      "mark a parameter that is an integer, an enum or a bool");
    if (slot->type.kind == TYPE_POINTER)
        return check_pointer(function, slot);
    return refuse(function, slot, "it is not a string, an integer or a pointer to data",
                  "pass an integer or a string that identifies it as well, and mark that");
}
