/* A validated function as data for the templates. */
#ifndef GEN_RENDER_FUNCTION_H
#define GEN_RENDER_FUNCTION_H

#include "model/model.h"
#include "render/m4.h"

/* What FN reads. */
struct object *function_object(struct m4 *m4, const struct header *header,
                               const struct function *function);

#endif
