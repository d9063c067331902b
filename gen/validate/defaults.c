#include "validate/defaults.h"

#include <string.h>

/* At the quote that closes the literal at `open`; NULL if none does. */
static const char *closing_quote(const char *open)
{
    for (const char *at = open + 1; *at; at++) {
        if (*at == *open)
            return at;
        if (*at == '\\' && at[1])
            at++;
    }
    return NULL;
}

const char *default_fault(struct marker marker)
{
    if (marker.kind == MARKER_NONE)
        return NULL;
    if (!*marker.argument)
        return "it is empty";
    for (const char *at = marker.argument; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\t')
            return "it has a control character";
    size_t depth = 0;
    for (const char *at = marker.argument; *at; at++) {
        if ((*at == '"' || *at == '\'') && !(at = closing_quote(at)))
            return "its quotes do not match";
        if (*at == ';' || (*at == ',' && !depth))
            return "it is more than one value";
        if (strchr("([{", *at))
            depth++;
        else if (strchr(")]}", *at) && !depth--)
            return "its brackets do not match";
    }
    return depth ? "its brackets do not match" : NULL;
}

bool validate_default(const struct function *function, const struct slot *slot)
{
    const char *fault = default_fault(slot->fallback), *cure = DEFAULT_CURE;
    if (slot->fallback.kind != MARKER_NONE && slot->storage == STORAGE_POINTER &&
        strcmp(slot->fallback.argument, "NULL") != 0) {
        fault = "the default of a pointer that is not a string can only be NULL";
        cure = "write ASYNC_DEFAULT(NULL), and let the body supply the value";
    }
    if (!fault)
        return true;
    report_error(slot->fallback.place, "%s does not fit %s of '%s': %s",
                 marker_spelling(slot->fallback), slot_title(function, slot), function->name,
                 fault);
    report_cure("%s", cure);
    return false;
}
