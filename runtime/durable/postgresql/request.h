/*
 * The parameters of a statement, in PostgreSQL's binary format. Each is a single value or an array,
 * and is NULL until something has been put in it.
 */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_REQUEST_H
#define ASYNCGEN_DURABLE_POSTGRESQL_REQUEST_H

#include "os/clamp.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    PG_MOST_PARAMETERS = 56
};

/* Start it zeroed. A failure is kept in `fault`, and whatever is added after that is ignored. */
struct pg_request {
    char *values[PG_MOST_PARAMETERS];
    int lengths[PG_MOST_PARAMETERS];
    size_t capacities[PG_MOST_PARAMETERS];
    size_t bytes, items; /* in all */
    const char *fault;
};

/* Text may be NULL. Each byte that is not part of valid UTF-8 is sent as U+FFFD. */
void async__pg_set_text(struct pg_request *request, int parameter, const char *text);
void async__pg_set_number(struct pg_request *request, int parameter, int64_t number);
void async__pg_set_flag(struct pg_request *request, int parameter, bool flag);

/* These append to arrays of text, bytea, bigint and boolean. */
void async__pg_add_text(struct pg_request *request, int parameter, const char *text);
void async__pg_add_bytes(struct pg_request *request, int parameter, const char *text);
void async__pg_add_number(struct pg_request *request, int parameter, int64_t number);
void async__pg_add_flag(struct pg_request *request, int parameter, bool flag);

void async__pg_request_free(struct pg_request *request);

/* What to give libpq as the formats of the parameters. */
extern const int async__pg_binary[PG_MOST_PARAMETERS];

/* Limits a duration to some 3,000 years, so that the server can add it to a date or subtract it. */
static inline int64_t pg_duration(int64_t microseconds)
{
    const int64_t longest = INT64_C(100000000000000000);
    return clamped(microseconds, -longest, longest);
}

#endif
