/* The lifetime markers on typedefs and tags. */
#ifndef GEN_READ_TYPE_MARKS_H
#define GEN_READ_TYPE_MARKS_H

#include "model/model.h"
#include "read/unit.h"

/* It starts zeroed. */
struct type_marks {
    struct table markers;  /* each named type's, from whichever of its declarations has one */
    struct table typedefs; /* name to CXCursor */
};

/* Call for every declaration of a typedef or a tag. */
void see_type_declaration(struct type_marks *marks, CXCursor declaration);
/* The nearest marker along a chain of typedefs, or on the struct that ends it. */
struct marker marker_of_type(const struct type_marks *marks, CXType type);
/* The marker that a slot may get from its type, or from what that points to. */
struct marker inherited_marker(const struct type_marks *marks, CXType type,
                               const struct type *described);

#endif
