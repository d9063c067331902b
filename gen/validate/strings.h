/* Whether an unmarked const char * can safely be copied up to its first NUL. */
#ifndef GEN_VALIDATE_STRINGS_H
#define GEN_VALIDATE_STRINGS_H

#include "model/model.h"

struct doubt {
    const char *cause;          /* NULL if it is a string; else a sentence without its subject */
    enum marker_kind likeliest; /* the cure to name first */
    const char *count;          /* for ASYNC_COPY, if a parameter looks like one; else NULL */
};

/* Whether the slot is a parameter of the one type that can be taken for a string. */
bool may_be_string(const struct function *function, const struct slot *slot);
/* For such a slot. Foreign code is what --stubs-only wraps. */
struct doubt string_doubt(const struct function *function, const struct slot *slot,
                          bool is_foreign);

/* Whether the names and types suggest that `other` is the length of what `pointer` points to. */
bool could_be_length_of(const struct function *function, const struct slot *pointer,
                        const struct slot *other);

#endif
