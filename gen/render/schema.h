/* What durable functions store, as data for the templates. */
#ifndef GEN_RENDER_SCHEMA_H
#define GEN_RENDER_SCHEMA_H

#include "model/model.h"
#include "render/m4.h"

/* The schemas of one header. It starts zeroed, but for `m4`. */
struct schemas {
    struct m4 *m4;
    struct list objects;  /* what SCHEMA reads, each after those that it uses */
    struct list defaults; /* what DEFAULT reads */
    struct list macros;   /* what MACRO reads: members and enumerators that are also macros */
    struct table labels;  /* a shape's address to its label */
    struct table taken;   /* the labels in use */
};

/* Gives a durable function's object the fields of its signature, and adds the schemas they use. */
void set_signature(struct schemas *schemas, const struct object *object,
                   const struct function *function);
/* Gives the header's object the fields that list them all. */
void set_schemas(const struct schemas *schemas, const struct object *object);

#endif
