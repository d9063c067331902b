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

/* What `struct slot` says of its `shape`. The slot has its marker, and `type` is its type. */
struct shape *read_shape(struct shape_reader *reader, const struct slot *slot, CXType type);

#endif
