/* Whether a parameter can be the key or the priority that it is marked as. */
#ifndef GEN_VALIDATE_ORDERING_H
#define GEN_VALIDATE_ORDERING_H

#include "model/model.h"

/* Reports what is wrong and returns false, or else sets the slot's `ordering`. */
bool validate_ordering(const struct function *function, struct slot *slot);

#endif
