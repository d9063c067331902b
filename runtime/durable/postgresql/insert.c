#include "postgresql/insert.h"

#include "postgresql/failure.h"
#include "postgresql/schema.h"

void async__pg_put_calls(struct pg_request *request, const struct pg_store *store,
                         const struct new_call *calls)
{
    for (const struct new_call *call = calls; call && !request->fault; call = call->next) {
        async__pg_add_text(request, PG_CALL_IDS, call->id);
        async__pg_add_bytes(request, PG_CALL_EXECUTORS, call->executor);
        async__pg_add_bytes(request, PG_CALL_FUNCTIONS, call->function);
        async__pg_add_bytes(request, PG_CALL_TEXTS, call->arguments);
        async__pg_add_bytes(request, PG_CALL_KEYS, call->key);
        async__pg_add_number(request, PG_CALL_PRIORITIES, call->priority);
        async__pg_add_number(request, PG_CALL_DELAYS, pg_duration(call->delay));
        async__pg_add_flag(request, PG_CALLS_ARE_UNIQUE, call->is_unique);
    }
    async__pg_set_number(request, PG_KNOWN_FORMAT, STORE_FORMAT);
    async__pg_set_number(request, PG_PATIENCE, pg_duration(store->base.patience));
}

void async__pg_read_joins(struct pg_array answers, struct new_call *calls)
{
    int64_t item = 0;
    for (struct new_call *call = calls; call; call = call->next) {
        const char *joined = async__pg_answer(&answers, ++item);
        (void)snprintf(call->joined, sizeof call->joined, "%s", joined ? joined : "");
    }
}

/*
 * On the program's connection, this waits as the program's own statements do. Giving up on a silent
 * server would leave the connection in a state in which the program could not roll back.
 */
static enum store_status run_for_program(PGconn *connection, const char *sql, int parameter_count,
                                         const struct pg_request *request, struct pg_reply *reply,
                                         struct async_reason *reason)
{
    async__pg_reply_free(reply);
    if (request->fault)
        return async__store_fail(STORE_UNUSABLE, reason, "%s", request->fault);
    reply->result =
        PQexecParams(connection, sql, parameter_count, NULL, (const char *const *)request->values,
                     request->lengths, async__pg_binary, 1);
    return PQresultStatus(reply->result) == PGRES_TUPLES_OK
               ? STORE_OK
               : async__pg_statement_failed(connection, reply->result, reason);
}

static enum store_status fail_for_other_database(struct async_reason *reason)
{
    return async__store_fail(STORE_UNUSABLE, reason,
                             "the connection is to another database than the store");
}

static enum store_status check_database(struct pg_store *store, PGconn *connection,
                                        struct pg_reply *reply, struct async_reason *reason)
{
    /* The store's own connection creates the tables, so that they do not wait for this commit. */
    enum store_status status = store->identity ? STORE_OK : async__pg_probe(store, reason);
    const struct pg_request none = {0};
    if (status == STORE_OK)
        status = run_for_program(connection, "SELECT (SELECT " PG_IDENTITY " FROM asyncgen.store)",
                                 0, &none, reply, reason);
    if (status != STORE_OK)
        return async__pg_lacks_table(reply->result) ? fail_for_other_database(reason) : status;

    struct stored_text identity = async__pg_column(reply, 0);
    if (!identity.bytes)
        return async__store_fail(STORE_BUSY, reason,
                                 "the transaction's snapshot is older than the store's tables");
    /* The tables may have been made anew since the store last saw them. */
    if (async__pg_number(identity) != store->identity)
        status = async__pg_probe(store, reason);
    if (status == STORE_OK && async__pg_number(identity) != store->identity)
        return fail_for_other_database(reason);
    return status;
}

enum store_status async__pg_write(const struct store *base, void *connection,
                                  struct new_call *calls, struct async_reason *reason)
{
    if (PQtransactionStatus(connection) != PQTRANS_INTRANS ||
        PQpipelineStatus(connection) != PQ_PIPELINE_OFF)
        return async__store_fail(STORE_UNUSABLE, reason, "%s",
                                 PQtransactionStatus(connection) == PQTRANS_INERROR
                                     ? "the connection's transaction has failed"
                                 : PQtransactionStatus(connection) == PQTRANS_IDLE
                                     ? "the connection has no open transaction"
                                     : "the connection is closed, busy or in pipeline mode");
    struct pg_store *store = pg_store_of((struct store *)base); /* only its identity may change */
    struct pg_request request = {0};
    struct pg_reply reply = {0};
    enum store_status status = check_database(store, connection, &reply, reason);
    if (status == STORE_OK && calls) {
        async__pg_put_calls(&request, store, calls);
        status = run_for_program(connection,
                                 "SELECT asyncgen.write_calls($1,$2,$3,$4,$5,$6,$7,$8,$9,$10)",
                                 PG_INSERT_PARAMETERS, &request, &reply, reason);
    }
    if (status == STORE_OK && calls) {
        async__pg_read_joins(async__pg_array(&reply, 0), calls);
        if (reply.fault)
            status = async__store_fail(STORE_UNUSABLE, reason, "%s", reply.fault);
    }
    async__pg_reply_free(&reply);
    async__pg_request_free(&request);
    return status;
}
