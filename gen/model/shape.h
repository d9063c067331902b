/*
 * What a value is made of, down to its numbers and strings. A durable function stores its arguments
 * by these parts, and generated code describes them as <asyncgen/schema.h> says.
 */
#ifndef GEN_MODEL_SHAPE_H
#define GEN_MODEL_SHAPE_H

#include "base/memory.h"
#include "model/marker.h"

enum shape_kind {
    SHAPE_INTEGER,
    SHAPE_CHAR,
    SHAPE_BOOL,
    SHAPE_ENUM,
    SHAPE_FLOAT,
    SHAPE_COMPLEX,
    SHAPE_STRING, /* a char * or a const char * */
    SHAPE_ARRAY,
    SHAPE_STRUCT,
    /* None of the rest can be stored. */
    SHAPE_UNION,
    SHAPE_POINTER,
    SHAPE_CALLBACK,
    SHAPE_HANDLE,   /* a number whose type has a destroy or release function */
    SHAPE_FLEXIBLE, /* an array whose length is not stated, or is 0 */
    SHAPE_OPAQUE,   /* a struct or an enum that is not defined */
    SHAPE_ATOMIC,
    SHAPE_VECTOR,
    SHAPE_ODD_NUMBER, /* such as __int128 or _Float16 */
    SHAPE_TOO_DEEP
};

/* A member of a struct. The members of an anonymous struct count as the outer one's. */
struct field {
    const char *name; /* "" for an anonymous union */
    struct shape *shape;
    struct marker fallback; /* its ASYNC_DEFAULT, or MARKER_NONE */
    bool is_bit_field, is_const;
    bool is_also_macro; /* the header has a macro of the same name */
};

struct shape {
    enum shape_kind kind;
    const char *type; /* as C spells it, unqualified */
    bool is_nameless; /* it has no name, so `type` is the __typeof__ of an expression */
    bool is_typedef;  /* a number with a typedef, which a later header could change */
    bool holds_string;
    unsigned depth; /* how deeply structs and arrays nest in it, counting itself */

    struct shape *element; /* ARRAY and COMPLEX */
    size_t length;         /* likewise */

    struct list enumerators; /* of names, as they are declared */
    struct list cases;       /* the first name of each value; none if the enum is the system's */
    struct list macros;      /* the names that the header also defines as macros */

    struct list fields; /* of struct field, as they are declared */
    /* If it has strings: a struct slot for each field, so they can be judged as parameters are. */
    struct slot *slots;
    const char *initializer; /* one that gives each member a value, in order and with no names */
    size_t spare_bytes;      /* the padding and the bit-fields */

    bool is_storable; /* set by validation */
};

/* The elements of an array of any rank; or the shape itself, if it is no array. */
const struct shape *innermost(const struct shape *shape);
/* "int[2][3]" for 2 elements whose type is spelt "int[3]". */
const char *array_type(const struct shape *element, const char *element_type, size_t length);
/* The type of a default for a value whose type is spelt `type`. A string literal is const. */
const char *default_type(const struct shape *shape, const char *type);

#endif
