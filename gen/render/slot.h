/* A parameter or a result as data for the templates. */
#ifndef GEN_RENDER_SLOT_H
#define GEN_RENDER_SLOT_H

#include "model/model.h"
#include "render/m4.h"

/* What SLOT reads. */
struct object *slot_object(struct m4 *m4, const struct header *header,
                           const struct function *function, const struct slot *slot);

#endif
