/* The variables of generated code: the header's own names, changed only where they would clash. */
#ifndef GEN_MODEL_NAMES_H
#define GEN_MODEL_NAMES_H

#include "model/model.h"

/* What each local is called unless the header uses that name. Templates read it by this name. */
extern const char *const local_names[LOCAL_KINDS];

/*
 * Chooses `locals` and each slot's `variable` so that none hides or repeats another name, and
 * respells array bounds to match.
 */
void name_variables(struct header *header);

/*
 * An expression of `user`'s, with each parameter that it names replaced by `prefix` and that
 * parameter's variable. Sets their `sizes_another` if `user` is another parameter.
 */
const char *rename_parameters(struct function *function, const struct slot *user,
                              const char *expression, const char *prefix);

/* Whether an expression uses the variable `name`. A member or a tag of that name does not count. */
bool expression_uses(const char *expression, const char *name);

/* The slot's type as a member of the frame. */
struct spelling slot_stored_type(const struct slot *slot);
/* A call of `handler` on the slot's value, which the variable `address` points to. */
const char *handler_call(const struct slot *slot, struct handler handler, const char *address);

#endif
