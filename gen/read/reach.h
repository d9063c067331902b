/* Whether code in a header would call a proxy. */
#ifndef GEN_READ_REACH_H
#define GEN_READ_REACH_H

#include "model/model.h"
#include "read/unit.h"

/* It starts zeroed, but for the first two. */
struct reach {
    const struct unit *unit;
    const struct header *header; /* validated */
    bool knows_proxies;
    struct table proxies; /* symbol to struct function */
};

/*
 * The first function with a proxy that a definition refers to, or NULL. The reference may be
 * direct, in a macro, or in another function that the definition calls and the unit defines.
 */
const struct function *proxy_reached(struct reach *reach, CXCursor definition);

#endif
