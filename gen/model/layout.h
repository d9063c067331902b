/*
 * What the types that are copied byte by byte are made of. Generated code asserts it, so that such
 * a type cannot gain a pointer unnoticed.
 */
#ifndef GEN_MODEL_LAYOUT_H
#define GEN_MODEL_LAYOUT_H

#include "base/memory.h"

enum member_kind {
    MEMBER_NUMBER,   /* or a bool or an enum */
    MEMBER_CALLBACK, /* a function pointer */
    MEMBER_RECORD,   /* a struct or a union that has a layout */
    MEMBER_EXACT     /* the type that `type` names, such as a struct of the system's */
};

/* A member of a struct or a union. The members of an anonymous one count as the outer one's. */
struct member {
    const char *name; /* "" for the whole of a type that is only another name for something */
    unsigned rank;    /* how many dimensions it has; the fields below are about its elements */
    enum member_kind kind;
    const struct layout *layout; /* MEMBER_RECORD */
    const char *type;            /* MEMBER_EXACT */
    bool is_counted;             /* it is no bit-field, and overlaps no other counted member */
};

struct layout {
    size_t number;     /* from 1, in the header's list */
    const char *title; /* for messages */
    /* Its name in a signature. If NULL, it is the type of the member `within` of `outer`. */
    const char *type;
    const struct layout *outer;
    const struct member *within;
    struct list members; /* of struct member */
    /*
     * How many bytes would be outside the counted members if it gained a pointer. Generated code
     * asserts that there are fewer. It is 0 unless the type is a struct or a union.
     */
    size_t room_for_pointer;
};

#endif
