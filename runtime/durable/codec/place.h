/* Where a value lies within the arguments, and reasons that name that place. */
#ifndef ASYNCGEN_DURABLE_CODEC_PLACE_H
#define ASYNCGEN_DURABLE_CODEC_PLACE_H

#include <asyncgen/provider.h>

/* One step of a path such as lines[3].price. A NULL place is the whole text. */
struct place {
    const struct place *parent;
    const char *name; /* any bytes; NULL for an element of an array */
    size_t number;    /* the name's length, or the element's index */
};

/* Writes "path: cause". */
__attribute__((format(printf, 3, 4))) void
async__explain_at(struct async_reason *reason, const struct place *place, const char *format, ...);

/* Each gives the reason, and has the error's code as its value. */
#define MISMATCH(reason, place, ...) \
    (async__explain_at(reason, place, __VA_ARGS__), ASYNC_EMISMATCH)
#define NO_MEMORY(reason) (async__explain_at(reason, NULL, "out of memory"), ASYNC_ENOMEM)

#endif
