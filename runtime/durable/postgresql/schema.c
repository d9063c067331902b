#include "postgresql/schema.h"

#include <stdlib.h>

_Static_assert(STORE_FORMAT == 1, "a new format needs SQL that migrates the older ones");
_Static_assert(ASYNC_ECANCELLED == -70004 && ASYNC_ECRASHED == -70019 && TURN_MOST_ROWS == 1000 &&
                   CALL_NEW == 0 && CALL_DEAD == 8,
               "the SQL has these numbers in it");

static const char schema[] = {
#include "postgresql_schema.inc"
    0};

void async__pg_print_schema(FILE *out, unsigned from)
{
    if (from < STORE_FORMAT)
        (void)fprintf(out, "BEGIN;\n\n%s\nCOMMIT;\n", schema);
}

enum store_status async__pg_create_tables(struct pg_link *link, struct async_reason *reason)
{
    /* It is one message, so the server never waits for this client while it has the lock. */
    char *sql;
    if (asprintf(&sql,
                 "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL client_min_messages = error;"
                 "SELECT pg_catalog.pg_advisory_xact_lock(1634957677, 0);"
                 "DO $create$ BEGIN IF NOT " PG_HAS_TABLES " THEN\n%s END IF; END $create$; COMMIT",
                 schema) < 0)
        return async__store_fail(STORE_UNUSABLE, reason, "out of memory");
    struct pg_reply reply = {0};
    struct async_reason cause;
    enum store_status status =
        async__pg_run(link, (struct pg_statement){.sql = sql}, NULL, &reply, &cause);
    async__pg_reply_free(&reply);
    free(sql);
    if (status != STORE_OK)
        async__store_fail(status, reason, "cannot create its tables: %s", cause.text);
    return status;
}

enum store_status async__pg_identify(struct pg_link *link, int64_t *identity,
                                     struct async_reason *reason)
{
    static const struct pg_statement query = {.sql = "SELECT format::bigint, " PG_IDENTITY
                                                     " FROM asyncgen.store"};
    struct pg_reply reply = {0};
    enum store_status status = async__pg_run(link, query, &(struct pg_request){0}, &reply, reason);
    if (status == STORE_OK) {
        int64_t format = async__pg_number(async__pg_column(&reply, 0));
        *identity = async__pg_number(async__pg_column(&reply, 1));
        if (reply.fault)
            status = async__store_fail(STORE_UNUSABLE, reason,
                                       "the table asyncgen.store does not have exactly one row");
        else if (format != STORE_FORMAT)
            status = async__store_fail(
                STORE_UNUSABLE, reason,
                "it has format %lld, and this program knows no format newer than %d",
                (long long)format, STORE_FORMAT);
    }
    async__pg_reply_free(&reply);
    return status;
}
