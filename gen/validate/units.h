/* Telling when the count of an ASYNC_COPY is in bytes, and not in elements. */
#ifndef GEN_VALIDATE_UNITS_H
#define GEN_VALIDATE_UNITS_H

#include "model/model.h"

/* What shows that it is, as a clause; NULL if nothing does, or if the elements are bytes. */
const char *evidence_of_bytes(const struct function *function, const struct slot *slot);

/* If the pointer is named as an array is, a parameter that could be its length; else NULL. */
const struct slot *likely_array_length(const struct function *function, const struct slot *slot);

#endif
