/* What libpq's errors mean for a store. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_FAILURE_H
#define ASYNCGEN_DURABLE_POSTGRESQL_FAILURE_H

#include "store/store.h"

#include <libpq-fe.h>

/* Whether the server itself sent the error, and so is known to have rolled back. */
bool async__pg_is_refusal(const PGresult *result);
/* Whether a statement failed because it names a table or a schema that is not there. */
bool async__pg_lacks_table(const PGresult *result);
/* For a statement that failed. The result may be NULL. It never returns STORE_IN_DOUBT. */
enum store_status async__pg_statement_failed(const PGconn *connection, const PGresult *result,
                                             struct async_reason *reason);
/* For an attempt to connect, which must have been made with PQERRORS_VERBOSE. */
enum store_status async__pg_connecting_failed(const PGconn *connection,
                                              struct async_reason *reason);

#endif
