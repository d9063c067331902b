/* Refusing the arguments and results that a durable function could not store. */
#ifndef GEN_VALIDATE_DURABLE_H
#define GEN_VALIDATE_DURABLE_H

#include "model/model.h"

/* For a slot that is otherwise sound. Reports one fault at most, and sets its `storage`. */
bool validate_stored_slot(const struct function *function, struct slot *slot);
/* What a durable function can take or return in place of a pointer that it cannot store. */
const char *stored_pointer_cure(const struct function *function, const struct slot *slot);

#endif
