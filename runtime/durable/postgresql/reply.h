/* Reads the one row of a result in PostgreSQL's binary format: values, arrays and records. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_REPLY_H
#define ASYNCGEN_DURABLE_POSTGRESQL_REPLY_H

#include "store/store.h"

#include <libpq-fe.h>

/* Start it zeroed. Once something could not be read, `fault` says why, and arrays seem to end. */
struct pg_reply {
    PGresult *result;
    char *texts; /* a copy of the last record that was read, with a NUL after each field */
    size_t capacity;
    const char *fault;
};

/* The elements that are still to be read. */
struct pg_array {
    struct pg_reply *reply;
    struct stored_text rest;
};

void async__pg_reply_free(struct pg_reply *reply);

/* A value is NULL if its `bytes` are. */
struct stored_text async__pg_column(struct pg_reply *reply, int column);
/* These give 0 for NULL. A date is in microseconds since 1970, and none is before that. */
int64_t async__pg_number(struct stored_text value);
int64_t async__pg_date(struct stored_text value);

/* NULL is read as an empty array. */
struct pg_array async__pg_array(struct pg_reply *reply, int column);
/* These return false at the end. The text of a record lasts until the reply's next one is read. */
bool async__pg_next(struct pg_array *array, struct stored_text *element);
bool async__pg_next_record(struct pg_array *array, struct stored_text *fields, size_t count);
/* For an array of asyncgen.shown. `position` may be NULL. */
bool async__pg_next_call(struct pg_array *array, struct call_row *call, int64_t *position);

/*
 * For an array of asyncgen.answer: what it says of an item, or NULL if it says nothing. Ask about
 * each item in turn, counting from 1.
 */
const char *async__pg_answer(struct pg_array *array, int64_t item);

#endif
