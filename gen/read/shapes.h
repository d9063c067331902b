/* Taking a type apart into the numbers and strings that a durable function would store. */
#ifndef GEN_READ_SHAPES_H
#define GEN_READ_SHAPES_H

#include "read/types.h"

/* It starts zeroed, but for the first two. */
struct shape_reader {
    struct type_reader *types;
    const struct table *macros; /* name to CXCursor */
    struct table named;         /* a type's spelling to its shape */
    struct table tags;          /* the structs and enums that have shapes already */
};

/* The value for `slot->shape`. The slot's marker must be set, and `type` is the slot's type. */
struct shape *read_shape(struct shape_reader *reader, const struct slot *slot, CXType type);

#endif
