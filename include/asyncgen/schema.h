/*
 * What the arguments and the result of a durable function are made of. Generated code describes
 * them, and a provider (see provider.h) reads the description to store a call by name and value.
 */
#ifndef ASYNCGEN_SCHEMA_H
#define ASYNCGEN_SCHEMA_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

enum {
    ASYNC_MAX_STORED_DEPTH = 32 /* of structs, arrays and pointers within one argument */
};

enum async_sort {
    ASYNC_SORT_INTEGER, /* of 1, 2, 4 or 8 bytes; what a void pointer points to is unsigned bytes */
    ASYNC_SORT_CHAR,    /* plain char */
    ASYNC_SORT_BOOL,
    ASYNC_SORT_ENUM,
    ASYNC_SORT_FLOAT,   /* float, double or long double, by its size */
    ASYNC_SORT_STRING,  /* a pointer to text that ends with a NUL, or NULL */
    ASYNC_SORT_ARRAY,   /* elements in place; a complex number is an array of two */
    ASYNC_SORT_POINTER, /* to elements, or NULL; only a whole argument or result is one */
    ASYNC_SORT_STRUCT
};

struct async_enumerator {
    const char *name;
    uint64_t value; /* a negative one is converted as by a cast */
};

/* A member of a struct, or a parameter in its frame. */
struct async_member {
    const char *name;
    const struct async_schema *schema;
    size_t offset;
    const void *fallback; /* its ASYNC_DEFAULT, as an object of the schema's type; or NULL */
    /* A bit-field has these in place of an offset. Its value is converted as by a cast. */
    uint64_t (*get)(const void *record);
    void (*set)(void *record, uint64_t value);
};

struct async_schema {
    enum async_sort sort;
    bool is_signed; /* INTEGER, CHAR and ENUM */
    size_t size, align;
    size_t count; /* of an ARRAY's elements, a STRUCT's members or an ENUM's enumerators */
    const struct async_schema *element;         /* ARRAY and POINTER */
    const struct async_member *members;         /* in the order that strcmp gives their names */
    const struct async_enumerator *enumerators; /* as they are declared */
    /*
     * How many elements a POINTER points to, given the other arguments. It returns false if that is
     * negative or overflows. If it is NULL, there is one.
     */
    bool (*count_in)(const void *frame, size_t *count);
};

/* Only a function whose executor is durable in the built-in settings has this. */
struct async_signature {
    const struct async_schema *arguments; /* a STRUCT, which is the whole frame */
    const struct async_schema *result;    /* or that of the future that it returns; NULL for void */
    bool has_body;                        /* false in a program that only submits */
};

#include <asyncgen/restore_macros.h>

#endif
