/* Reading one number from the tree. These return 0 or ASYNC_EMISMATCH. */
#ifndef ASYNCGEN_DURABLE_CODEC_SCALAR_H
#define ASYNCGEN_DURABLE_CODEC_SCALAR_H

#include "codec/tree.h"

/* For an INTEGER, a CHAR, a BOOL or an ENUM. The bits are converted as by a cast. */
int async__read_integral(json_object *value, const struct async_schema *schema, uint64_t *bits,
                         const struct place *place, struct async_reason *reason);
int async__read_float(json_object *value, const struct async_schema *schema, void *object,
                      const struct place *place, struct async_reason *reason);

#endif
