#include "model/marker.h"

#include <string.h>

static const struct {
    const char *tag, *macro;
} kinds[] = {
    [MARKER_NONE] = {"", "no marker"},
    [MARKER_ON] = {"on:", "ASYNC_ON"},
    [MARKER_BEGIN] = {"begin:", "ASYNC_BEGIN"},
    [MARKER_END] = {"end", "ASYNC_END"},
    [MARKER_COPY] = {"copy:", "ASYNC_COPY"},
    [MARKER_STRING] = {"string", "ASYNC_STRING"},
    [MARKER_BORROW] = {"borrow", "ASYNC_BORROW"},
    [MARKER_STATIC] = {"static", "ASYNC_STATIC"},
    [MARKER_OWN] = {"own:", "ASYNC_OWN"},
    [MARKER_SHARED] = {"shared:", "ASYNC_SHARED"},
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
    return marker.kind >= MARKER_COPY;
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
    if (marker.kind == MARKER_SHARED)
        return format("%s(%s, %s)", macro, marker_retain(marker), marker_release(marker));
    return strchr(kinds[marker.kind].tag, ':') ? format("%s(%s)", macro, marker.argument) : macro;
}

const char *marker_retain(struct marker marker)
{
    if (marker.kind != MARKER_SHARED)
        return NULL;
    return copy_text(marker.argument, strcspn(marker.argument, ","));
}

const char *marker_release(struct marker marker)
{
    if (marker.kind != MARKER_SHARED)
        return marker.kind == MARKER_OWN ? marker.argument : NULL;
    const char *comma = strchr(marker.argument, ',');
    return comma ? comma + 1 : "";
}
