/* The names generated for a function, and which of them it can have. */
#ifndef GEN_MODEL_FORMS_H
#define GEN_MODEL_FORMS_H

#include "model/model.h"

enum form {
    FORM_THEN_RUN,
    FORM_THEN,
    FORM_THEN_BOTH,
    FORM_EVERY,
    FORM_FIRE,
    FORM_FORK
};

/* "then" for FORM_THEN. */
const char *form_suffix(enum form form);
/* How many parameters get their values from futures. */
size_t form_fed(enum form form);
/* Why a validated function cannot have a form; NULL if it can. */
const char *form_obstacle(const struct function *function, enum form form);

/* What follows the underscore in each public name of the function's stubs. */
struct list stub_suffixes(const struct function *function);

#endif
