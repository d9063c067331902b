/* What all the checked sources say, taken together. */
#ifndef GEN_CHECK_PROGRAM_H
#define GEN_CHECK_PROGRAM_H

#include "read/uses.h"

/* What has been generated for a marked function. If sources differ, the highest value counts. */
enum generation {
    GENERATION_NONE,
    GENERATION_STALE, /* its header has stubs, but none for it */
    GENERATION_STUBS_ONLY,
    GENERATION_FULL
};

/* In the places below, two `file` pointers are equal if they name the same file. */
struct marked {
    const char *name, *stub_name, *signature;
    const char *executor;
    size_t parameter_count;
    struct place place;
    enum generation generation;
    bool is_proxied;
    bool returns_value;
    bool owns_argument;
    bool has_signature; /* its stubs are those of a durable function */
    bool is_in_source;  /* and not in a header */
    bool is_in_system_header;
    bool is_defined; /* by a source that sees its marker */
};

struct sighting {
    struct use use;
    const struct marked *marked; /* NULL if the source sees no marker for it */
    bool has_impl;               /* the source includes the function's .impl.h */
    bool is_defined_here;
};

/* A source that read a marked header, or used its function, before including its .impl.h. */
struct late_include {
    const struct marked *marked;
    struct place place, earlier;
};

/* It starts zeroed. */
struct program {
    bool shows_real_paths;
    struct list marked, sightings, late_includes;
    struct table by_symbol; /* to the struct marked first seen */
    struct table by_place;  /* "symbol path" to struct marked */
    struct table files;     /* a real path to the name that is shown for it */
    struct table strings;
};

/* Reads a source, from the working folder, and adds what it says. Reports it if it cannot. */
void program_add_source(struct program *program, const char *path, struct flags flags);

/* Whether a path is named as a C or C++ source is. */
bool is_source_name(const char *path);

#endif
