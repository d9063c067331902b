/* The names generated for a function, and which of them it can have. */
#ifndef GEN_MODEL_FORMS_H
#define GEN_MODEL_FORMS_H

#include "model/model.h"

enum form {
    FORM_THEN,
    FORM_THEN_BOTH,
    FORM_EVERY,
    FORM_FORK
};

/* Why a validated function cannot have a form; NULL if it can. */
const char *form_obstacle(const struct function *function, enum form form);

/* Every public name that the function's stubs take, keyed as `struct header`'s names are. */
struct list generated_names(const struct function *function);

#endif
