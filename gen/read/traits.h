/* What a function's declarations say of it, besides its markers and its slots. */
#ifndef GEN_READ_TRAITS_H
#define GEN_READ_TRAITS_H

#include "model/model.h"
#include "read/unit.h"

/* Adds what one declaration says. */
void read_traits(CXCursor declaration, struct function *function);

#endif
