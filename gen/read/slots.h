/* Reading a marked function's parameters and result. */
#ifndef GEN_READ_SLOTS_H
#define GEN_READ_SLOTS_H

#include "read/layouts.h"
#include "read/shapes.h"
#include "read/types.h"

/* Every declaration of the functions of one name, in order. */
struct declarations {
    struct list all;       /* of CXCursor */
    struct list own;       /* those in the file that is being read */
    const CXCursor *chief; /* the first that marks it; NULL while none has */
    struct marker on;
};

struct slot_reader {
    const struct table *functions; /* symbol to struct declarations */
    const struct type_marks *marks;
    struct type_reader types;
    struct layout_reader layouts;
    struct shape_reader shapes;
};

void read_slots(struct slot_reader *reader, const struct declarations *seen,
                struct function *function);

#endif
