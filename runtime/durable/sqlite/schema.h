/* The tables, and their format's version. docs/store-tables.md describes them. */
#ifndef ASYNCGEN_DURABLE_SQLITE_SCHEMA_H
#define ASYNCGEN_DURABLE_SQLITE_SCHEMA_H

#include "sqlite/session.h"

/*
 * The conditions of the partial indexes, which a query must repeat to use one. They are written
 * with OR because SQLite builds a temporary table each time that it evaluates a longer IN.
 */
#define AWAITS_DATE "(state = 'delayed' OR state = 'retrying')"
#define HOLDS_KEY "key IS NOT NULL AND (state = 'ready' OR state = 'running' OR state = 'retrying')"
#define IS_FINISHED "(state = 'succeeded' OR state = 'cancelled')"
#define IS_LIVE "state <> 'succeeded' AND state <> 'cancelled' AND state <> 'dead'"

/* A position after all others. If someone has taken the very last, the call stays where it is. */
#define LAST_POSITION                                                                        \
    "coalesce((SELECT nullif(max(position), 9223372036854775807) + 1 FROM asyncgen_calls), " \
    "position)"

/* The format of the tables, or 0 if there are none. It fails if that is newer than STORE_FORMAT. */
unsigned async__sqlite_format(struct session *session);
/* Fails unless the tables, which must exist, have STORE_FORMAT. */
void async__sqlite_check_format(struct session *session);
/* Fails because the tables have this older format. */
void async__sqlite_refuse_format(struct session *session, unsigned format);
/* Brings the tables to STORE_FORMAT, within the transaction that is open. */
void async__sqlite_migrate(struct session *session);
void async__sqlite_print_schema(FILE *out, unsigned from);

#endif
