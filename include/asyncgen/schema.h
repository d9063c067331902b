/* What the arguments and the result of a durable function are made of. */
#ifndef ASYNCGEN_SCHEMA_H
#define ASYNCGEN_SCHEMA_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

/**
 * async_schema - the types of a durable function's arguments and result
 *
 * Generated code describes each durable function with these structs. A provider reads the
 * description, so that it can store a call's arguments by name and value; see async_provider_add. A
 * frame is the block of memory that holds one call's arguments.
 */

/* The generator refuses types that nest too deeply. */
enum {
    /* The most levels of structs, arrays and pointers within one argument. */
    ASYNC_MAX_STORED_DEPTH = 32
};

/* An enum async_sort says what kind of type a schema describes. */
enum async_sort {
    ASYNC_SORT_INTEGER, /* An integer of 1, 2, 4 or 8 bytes. A void * points to unsigned bytes. */
    ASYNC_SORT_CHAR,    /* A plain char. */
    ASYNC_SORT_BOOL,    /* A bool. */
    ASYNC_SORT_ENUM,    /* An enum. */
    ASYNC_SORT_FLOAT,   /* A float, a double or a long double. The size says which. */
    ASYNC_SORT_STRING,  /* A pointer to text that ends with a NUL. It may be NULL. */
    ASYNC_SORT_ARRAY,   /* An array of fixed length. A complex number is an array of two. */
    ASYNC_SORT_POINTER, /* A pointer to elements, or NULL. It is a whole argument or result. */
    ASYNC_SORT_STRUCT   /* A struct. */
};

/* A struct async_enumerator describes one constant of an enum. */
struct async_enumerator {
    const char *name; /* Its name in the source. */
    uint64_t value;   /* Its value. A negative one is converted as by a cast. */
};

/* A struct async_member describes a member of a struct, or a parameter in a frame. */
struct async_member {
    /* Its name in the source. */
    const char *name;
    /* Its type. */
    const struct async_schema *schema;
    /* Where it is in the struct or the frame, in bytes. */
    size_t offset;
    /* Its ASYNC_DEFAULT, as an object of its type, or NULL if it has none. */
    const void *fallback;
    /*
     * A bit-field has no offset, and this function reads it. The value is converted as by a cast.
     */
    uint64_t (*get)(const void *record);
    /* This function writes a bit-field. */
    void (*set)(void *record, uint64_t value);
};

/* A struct async_schema describes a type. */
struct async_schema {
    /* The kind of type, which says which of the other members apply. */
    enum async_sort sort;
    /* Whether an integer, a char or an enum is signed. */
    bool is_signed;
    /* The size and the alignment, in bytes. */
    size_t size, align;
    /* The number of an array's elements, a struct's members or an enum's constants. */
    size_t count;
    /* The type of an array's elements, or of those that a pointer points to. */
    const struct async_schema *element;
    /* A struct's members, sorted by name with strcmp(3). */
    const struct async_member *members;
    /* An enum's constants, in the order in which they are declared. */
    const struct async_enumerator *enumerators;
    /*
     * This works out from the other arguments how many elements a pointer points to. It returns
     * false if the number is negative or overflows. If it is NULL, there is one element.
     */
    bool (*count_in)(const void *frame, size_t *count);
};

/*
 * A struct async_signature describes a function. A function has one only if its executor is durable
 * in the settings that asyncgen(1) was given.
 */
struct async_signature {
    /* The whole frame, described as a struct that has a member for each parameter. */
    const struct async_schema *arguments;
    /* The type of the result, or of the value of a future that is returned. It is NULL for void. */
    const struct async_schema *result;
    /* This is false in a program that was generated with `--submit-only`. */
    bool has_body;
};

#include <asyncgen/restore_macros.h>

#endif
