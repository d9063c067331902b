/* A marker, from the text that <asyncgen/markers.h> gives it. */
#ifndef GEN_MODEL_MARKER_H
#define GEN_MODEL_MARKER_H

#include "base/report.h"

enum marker_kind {
    MARKER_NONE,
    MARKER_ON,
    MARKER_AS,
    MARKER_BEGIN,
    MARKER_END,
    MARKER_KEY,
    MARKER_PRIORITY,
    MARKER_DEFAULT,
    MARKER_COPY,
    MARKER_BYTES,
    MARKER_STRING,
    MARKER_BORROW,
    MARKER_STATIC,
    MARKER_OWN,
    MARKER_SHARED,
    MARKER_CLONE
};

struct marker {
    enum marker_kind kind;
    const char *argument; /* a name, a count, a value, or two functions with a comma between */
    struct place place;
};

/* What the functions that a marker names are for. */
enum role {
    ROLE_CLONE,
    ROLE_RETAIN,
    ROLE_RELEASE, /* or destroy */
    ROLES
};

#define NO_MARKER ((struct marker){MARKER_NONE, "", NOWHERE})
#define DEFAULT_CURE \
    "write one constant that could initialize it, with braces for a struct or an array"

/* MARKER_NONE if the text is not a marker's. */
struct marker marker_parse(const char *text, struct place place);
/* Whether it says how a value travels. A slot has one such marker at most. */
bool marker_is_lifetime(struct marker marker);
/* Whether it says in what order calls run, as ASYNC_KEY and ASYNC_PRIORITY do. */
bool marker_orders(struct marker marker);
/* Whether its argument is a count. */
bool marker_counts(struct marker marker);
bool marker_equal(struct marker a, struct marker b);
/* As a header would spell it. */
const char *marker_spelling(struct marker marker);
/* The function that it names for a role; NULL if it has no such role. */
const char *marker_handler(struct marker marker, enum role role);

#endif
