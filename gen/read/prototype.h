/* Where the parameters of a function are written, which may be in a typedef that declares it. */
#ifndef GEN_READ_PROTOTYPE_H
#define GEN_READ_PROTOTYPE_H

#include "read/unit.h"

struct prototype {
    struct list parameters; /* of CXCursor */
    struct list sources;    /* of CXCursor: each typedef or operand of typeof on the way there */
};

/* Of the declaration of a function, or of a function type. Any other has no parameters. */
struct prototype prototype_of(CXCursor declaration);

#endif
