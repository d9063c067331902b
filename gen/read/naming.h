/* What a marked function and its stubs are called, in the header and in the object file. */
#ifndef GEN_READ_NAMING_H
#define GEN_READ_NAMING_H

#include "model/model.h"
#include "read/unit.h"

struct naming {
    const struct unit *unit;
    const struct table *macros; /* name to the CXCursor of its last definition */
};

/* `chief` is the declaration that marks the function, and `last` is its last one. */
void read_names(const struct naming *naming, CXCursor chief, CXCursor last,
                struct function *function);

#endif
