/* Describing a parameter's or a result's type. */
#ifndef GEN_READ_TYPES_H
#define GEN_READ_TYPES_H

#include "model/model.h"
#include "read/unit.h"

/* What is known of one unit's types. */
struct type_reader {
    size_t pointer_size;
    struct table records; /* each one's contents, so that none is walked twice */
    struct table markers; /* each named type's, from whichever of its declarations has one */
};

struct type_reader type_reader_for(const struct unit *unit);
/* Call for every declaration of a typedef or a tag. */
void see_type_declaration(struct type_reader *reader, CXCursor declaration);
struct type read_type(struct type_reader *reader, CXType type);
/* The lifetime marker that a slot gets from its type, which read_type has described. */
struct marker inherited_marker(const struct type_reader *reader, CXType type,
                               const struct type *described);

#endif
