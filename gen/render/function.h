/* One function's part of the m4 program. */
#ifndef GEN_RENDER_FUNCTION_H
#define GEN_RENDER_FUNCTION_H

#include "model/model.h"
#include "render/m4.h"

void render_function(struct m4 *m4, const struct header *header, struct function *function,
                     bool has_proxy);
/* Defines NAME alone. */
void render_name(struct m4 *m4, const struct function *function);

#endif
