/* Whether the text of an ASYNC_DEFAULT is one initializer. read/probe.c checks that it compiles. */
#ifndef GEN_VALIDATE_DEFAULTS_H
#define GEN_VALIDATE_DEFAULTS_H

#include "model/model.h"

/* Why it cannot; NULL if it can, or if the marker is MARKER_NONE. */
const char *default_fault(struct marker marker);
/* For a slot that has its `storage`. False, having reported why, if its default is wrong. */
bool validate_default(const struct function *function, const struct slot *slot);

#endif
