/*
 * Finds the store's tables in a database, and creates them. Their SQL is in the folder `sql`.
 *
 * A database keeps the routines that it was created with. So once a format has been released, a
 * change to a routine needs a new format and a migration, just as a change to a table does.
 */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_SCHEMA_H
#define ASYNCGEN_DURABLE_POSTGRESQL_SCHEMA_H

#include "postgresql/link.h"

/* Whether the database has the tables. It works in any database, and needs no rights. */
#define PG_HAS_TABLES                                                         \
    "EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'asyncgen' " \
    "AND tablename = 'store')"
/*
 * A number that identifies the store, to select from asyncgen.store. A copy of the database under
 * another name gives another number.
 */
#define PG_IDENTITY \
    "pg_catalog.hashtextextended(pg_catalog.concat(identity, pg_catalog.current_database()), 0)"

/* Creates the tables, unless another connection does so first. */
enum store_status async__pg_create_tables(struct pg_link *link, struct async_reason *reason);
/* Fails unless the tables have the format that this library knows. */
enum store_status async__pg_identify(struct pg_link *link, int64_t *identity,
                                     struct async_reason *reason);
void async__pg_print_schema(FILE *out, unsigned from);

#endif
