/* Counting calls by their function and their origin, for the dump and the reports on stderr. */
#ifndef ASYNCGEN_EXECUTOR_TALLY_H
#define ASYNCGEN_EXECUTOR_TALLY_H

#include "record/origin.h"

#include <asyncgen/stub.h>

enum {
    TALLIED_FUNCTIONS = 32,
    TALLIED_ORIGINS = 16,
    ORIGINS_OF_FUNCTION = 4
};

/* Counts of calls by function, and by the first few origins of each. Start it zeroed. */
struct tally {
    const struct async_function *functions[TALLIED_FUNCTIONS];
    size_t calls[TALLIED_FUNCTIONS + 1]; /* the last is for all the others */
    struct tallied_origin {
        origin_id origin;
        uint32_t row; /* its place in `functions` */
        size_t calls;
    } origins[TALLIED_ORIGINS];
};

void async__tally_add(struct tally *tally, const struct async_function *function, origin_id origin);
/* Writes a line for each function, such as "  queued: 3 x send_mail", and under it the origins. */
void async__tally_write(const struct tally *tally, const char *label, FILE *out);

#endif
