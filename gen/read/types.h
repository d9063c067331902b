/* Describing a parameter's or a result's type. */
#ifndef GEN_READ_TYPES_H
#define GEN_READ_TYPES_H

#include "model/model.h"
#include "read/unit.h"

/* What is known of one unit's types. */
struct type_reader {
    size_t pointer_size;
    struct table records; /* each one's contents, so that none is walked twice */
};

struct type_reader type_reader_for(const struct unit *unit);
struct type read_type(struct type_reader *reader, CXType type);
/* The lifetime marker that a slot gets from its type, which read_type has described. */
struct marker inherited_marker(CXType type, const struct type *described);

#endif
