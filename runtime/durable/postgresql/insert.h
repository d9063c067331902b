/* Sends new calls, in a turn or in a program's own transaction. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_INSERT_H
#define ASYNCGEN_DURABLE_POSTGRESQL_INSERT_H

#include "postgresql/session.h"

/* The first parameters of asyncgen.turn and of asyncgen.write_calls. */
enum {
    PG_CALL_IDS,
    PG_CALL_EXECUTORS,
    PG_CALL_FUNCTIONS,
    PG_CALL_TEXTS,
    PG_CALL_KEYS,
    PG_CALL_PRIORITIES,
    PG_CALL_DELAYS,
    PG_CALLS_ARE_UNIQUE,
    PG_KNOWN_FORMAT,
    PG_PATIENCE,
    PG_INSERT_PARAMETERS
};

/* Fills in those parameters. */
void async__pg_put_calls(struct pg_request *request, const struct pg_store *store,
                         const struct new_call *calls);
/* Sets `joined` in each call. */
void async__pg_read_joins(struct pg_array answers, struct new_call *calls);

enum store_status async__pg_write(const struct store *base, void *connection,
                                  struct new_call *calls, struct async_reason *reason);

#endif
