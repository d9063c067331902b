/* Whether a parameter or a result can travel as it is marked. */
#ifndef GEN_VALIDATE_SLOTS_H
#define GEN_VALIDATE_SLOTS_H

#include "model/model.h"

/* Reports what is wrong, or else sets the slot's `is_sound` and `count`. */
void validate_slot(const struct header *header, struct function *function, struct slot *slot);

#endif
