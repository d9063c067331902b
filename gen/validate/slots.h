/* Whether a parameter or a result can travel as it is marked. */
#ifndef GEN_VALIDATE_SLOTS_H
#define GEN_VALIDATE_SLOTS_H

#include "model/model.h"

/*
 * Reports what is wrong, or else sets the slot's `is_sound`, `carry` and `count`. Foreign code is
 * what --stubs-only wraps.
 */
void validate_slot(struct function *function, struct slot *slot, bool is_foreign);

#endif
