#include "model/marker.h"

#include <string.h>

static const struct {
    const char *tag, *macro;
    bool is_lifetime;
} kinds[] = {
    [MARKER_NONE] = {"", "no marker", false},
    [MARKER_ON] = {"on:", "ASYNC_ON", false},
    [MARKER_AS] = {"as:", "ASYNC_AS", false},
    [MARKER_BEGIN] = {"begin:", "ASYNC_BEGIN", false},
    [MARKER_END] = {"end", "ASYNC_END", false},
    [MARKER_KEY] = {"key", "ASYNC_KEY", false},
    [MARKER_PRIORITY] = {"priority", "ASYNC_PRIORITY", false},
    [MARKER_DEFAULT] = {"default:", "ASYNC_DEFAULT", false},
    [MARKER_COPY] = {"copy:", "ASYNC_COPY", true},
    [MARKER_BYTES] = {"bytes:", "ASYNC_BYTES", true},
    [MARKER_STRING] = {"string", "ASYNC_STRING", true},
    [MARKER_BORROW] = {"borrow", "ASYNC_BORROW", true},
    [MARKER_STATIC] = {"static", "ASYNC_STATIC", true},
    [MARKER_OWN] = {"own:", "ASYNC_OWN", true},
    [MARKER_SHARED] = {"shared:", "ASYNC_SHARED", true},
    [MARKER_CLONE] = {"clone:", "ASYNC_CLONE", true},
};

struct marker marker_parse(const char *text, struct place place)
{
    static const char prefix[] = "asyncgen:";
    if (strncmp(text, prefix, sizeof prefix - 1) == 0) {
        text += sizeof prefix - 1;
        for (size_t kind = MARKER_ON; kind < COUNT_OF(kinds); kind++) {
            size_t length = strlen(kinds[kind].tag);
            if (strncmp(text, kinds[kind].tag, length) == 0)
                return (struct marker){(enum marker_kind)kind, text + length, place};
        }
    }
    return (struct marker){MARKER_NONE, "", place};
}

bool marker_is_lifetime(struct marker marker)
{
    return kinds[marker.kind].is_lifetime;
}

bool marker_orders(struct marker marker)
{
    return marker.kind == MARKER_KEY || marker.kind == MARKER_PRIORITY;
}

bool marker_counts(struct marker marker)
{
    return marker.kind == MARKER_COPY || marker.kind == MARKER_BYTES;
}

static bool names_two_functions(struct marker marker)
{
    return marker.kind == MARKER_SHARED || marker.kind == MARKER_CLONE;
}

static const char *before_comma(const char *text)
{
    return copy_text(text, strcspn(text, ","));
}

static const char *after_comma(const char *text)
{
    const char *comma = strchr(text, ',');
    return comma ? comma + 1 : "";
}

bool marker_equal(struct marker a, struct marker b)
{
    return a.kind == b.kind && strcmp(a.argument, b.argument) == 0;
}

const char *marker_spelling(struct marker marker)
{
    const char *macro = kinds[marker.kind].macro;
    if (marker.kind == MARKER_ON && strcmp(marker.argument, "default") == 0)
        return "ASYNC";
    if (marker.kind == MARKER_ON || marker.kind == MARKER_BEGIN)
        return format("%s(\"%s\")", macro, marker.argument);
    if (names_two_functions(marker))
        return format("%s(%s, %s)", macro, before_comma(marker.argument),
                      after_comma(marker.argument));
    return strchr(kinds[marker.kind].tag, ':') ? format("%s(%s)", macro, marker.argument) : macro;
}

const char *marker_handler(struct marker marker, enum role role)
{
    if (role == ROLE_RELEASE && marker.kind == MARKER_OWN)
        return marker.argument;
    if (role == ROLE_RELEASE)
        return names_two_functions(marker) ? after_comma(marker.argument) : NULL;
    return marker.kind == (role == ROLE_CLONE ? MARKER_CLONE : MARKER_SHARED)
               ? before_comma(marker.argument)
               : NULL;
}
