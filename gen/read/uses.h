/* What one source file, with all that it includes, does with functions. */
#ifndef GEN_READ_USES_H
#define GEN_READ_USES_H

#include "model/model.h"
#include "read/flags.h"

enum use_kind {
    USE_CALL,
    USE_ADDRESS,
    USE_DEFINITION
};

/* Of a function with C linkage, evaluated, and outside generated files. */
struct use {
    enum use_kind kind;
    const char *symbol;
    const char *signature; /* the function's canonical type */
    struct place place;
    const char *macro;           /* the one at `place` that hides the name; else NULL */
    const char *inline_function; /* the static or inline function of a header that it is in */
    bool is_dormant;             /* that function is static, and this source never names it */
    bool precedes_marker;
};

enum origin {
    ORIGIN_USER,
    ORIGIN_SYSTEM,
    ORIGIN_GENERATED,
    ORIGIN_STUBS_ONLY
};

bool origin_is_generated(enum origin origin);

struct inclusion {
    const char *path;
    enum origin origin;
    struct place from; /* its #include; NOWHERE for the source itself, or for a flag */
};

struct source {
    struct header marks;     /* the functions that any of its files mark, and every name */
    struct table signatures; /* of the marked functions, by symbol */
    struct list inclusions;  /* of struct inclusion, in the order of reading, itself first */
    struct list uses;        /* of struct use */
};

/* NULL, having reported why, if it does not compile. */
struct source *read_source(const char *path, struct flags flags);

/*
 * What the source at `path` would see by including the stubs of a marked header, looked for as
 * #include would and then beside that header. It has no uses. NULL if the flags are unusable.
 */
struct source *read_stubs(const char *path, struct flags flags, const char *header);

#endif
