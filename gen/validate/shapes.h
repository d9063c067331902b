/* Finding the part of a value that a durable function could not store. */
#ifndef GEN_VALIDATE_SHAPES_H
#define GEN_VALIDATE_SHAPES_H

#include "model/model.h"

struct misfit {
    const char *path;  /* such as "order.lines[0].price" */
    const char *cause; /* a sentence without its subject; NULL if everything can be stored */
    const char *cure;
};

/* The first such part of the value at `path`, which must not be nested too deeply. */
struct misfit find_misfit(struct shape *shape, const char *path);

#endif
