/* Guessing from names and types how much a pointer points to: bytes, elements or one object. */
#ifndef GEN_VALIDATE_UNITS_H
#define GEN_VALIDATE_UNITS_H

#include "model/model.h"

/*
 * Why the count of an ASYNC_COPY looks like a number of bytes, as a clause for a message. NULL if
 * it does not, or if each element is one byte.
 */
const char *evidence_of_bytes(const struct function *function, const struct slot *slot);

/* If the pointer is named as an array is, a parameter that could be its length; else NULL. */
const struct slot *likely_array_length(const struct function *function, const struct slot *slot);

#endif
