/* A layout as data for the templates. */
#ifndef GEN_RENDER_LAYOUT_H
#define GEN_RENDER_LAYOUT_H

#include "model/layout.h"
#include "render/m4.h"

/* What LAYOUT reads. */
struct object *layout_object(struct m4 *m4, const struct layout *layout);

#endif
