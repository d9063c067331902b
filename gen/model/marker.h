/* A marker, from the text that <asyncgen/markers.h> gives it. */
#ifndef GEN_MODEL_MARKER_H
#define GEN_MODEL_MARKER_H

#include "base/report.h"

enum marker_kind {
    MARKER_NONE,
    MARKER_ON,
    MARKER_BEGIN,
    MARKER_END,
    MARKER_COPY, /* from here on, the lifetime markers */
    MARKER_STRING,
    MARKER_BORROW,
    MARKER_STATIC,
    MARKER_OWN,
    MARKER_SHARED
};

struct marker {
    enum marker_kind kind;
    const char *argument; /* the executor, the count, or the functions with a comma between */
    struct place place;
};

/* MARKER_NONE if the text is not a marker's. */
struct marker marker_parse(const char *text, struct place place);
bool marker_is_lifetime(struct marker marker);
bool marker_equal(struct marker a, struct marker b);
/* As a header would spell it. */
const char *marker_spelling(struct marker marker);
/* The functions that ASYNC_OWN or ASYNC_SHARED names; NULL where it names none. */
const char *marker_retain(struct marker marker);
const char *marker_release(struct marker marker);

#endif
