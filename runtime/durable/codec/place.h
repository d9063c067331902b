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

/* Writes "path: cause", and returns `code`. */
__attribute__((format(printf, 4, 5))) int async__fail_at(int code, struct async_reason *reason,
                                                         const struct place *place,
                                                         const char *format, ...);

#define MISMATCH(reason, place, ...) async__fail_at(ASYNC_EMISMATCH, reason, place, __VA_ARGS__)
#define NO_MEMORY(reason) async__fail_at(ASYNC_ENOMEM, reason, NULL, "out of memory")

#endif
