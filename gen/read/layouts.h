/* Recording what generated code assumes of the types that it copies. */
#ifndef GEN_READ_LAYOUTS_H
#define GEN_READ_LAYOUTS_H

#include "model/model.h"
#include "read/unit.h"

/* It starts zeroed, but for the first three. */
struct layout_reader {
    struct list *layouts;       /* the header's, to add to */
    const struct table *macros; /* name to CXCursor */
    size_t pointer_size;
    struct table records; /* those that have layouts already */
    struct table names;   /* the spellings that do */
};

/* Adds the layouts that the slot needs. Its marker must be set, and `type` is its type. */
void read_layouts(struct layout_reader *reader, const struct slot *slot, CXType type);

#endif
