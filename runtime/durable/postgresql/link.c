#include "postgresql/link.h"

#include "os/micros.h"
#include "postgresql/failure.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * The server is silent while it works, so a large request is allowed more time: one more `patience`
 * for every so many items, and for every so many bytes.
 */
enum {
    ITEMS_PER_PATIENCE = 100000,
    BYTES_PER_PATIENCE = 16 << 20
};

#define PREPARED "asyncgen"

/* Returns the events that came, or 0 if the time ran out. */
static int await(const struct pg_link *link, short events, int64_t milliseconds)
{
    struct pollfd socket = {.fd = PQsocket(link->connection), .events = events};
    int64_t deadline = time_now() / MILLISECOND + milliseconds;
    for (;;) {
        int ready = poll(&socket, 1, milliseconds > INT_MAX ? INT_MAX : (int)milliseconds);
        if (ready >= 0 || errno != EINTR)
            return ready > 0 ? socket.revents : 0;
        milliseconds = most(deadline - time_now() / MILLISECOND, 0);
    }
}

static int64_t patience_in_milliseconds(const struct pg_link *link)
{
    return link->patience > 0 ? pg_duration(link->patience) / 1000 + 1 : 1;
}

static enum store_status fail_for_silence(int64_t milliseconds, struct async_reason *reason)
{
    return async__store_fail(STORE_AWAY, reason, "the server has not answered for %.1f s",
                             (double)milliseconds / 1000);
}

/* See asyncgen.finish_writing. Nothing is printed. */
static void receive_notice(void *context, const PGresult *notice)
{
    struct pg_link *link = context;
    const char *state = PQresultErrorField(notice, PG_DIAG_SQLSTATE);
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (state && strcmp(state, "AG000") == 0)
        link->is_committing = true;
    else if (link->is_committing && severity && strcmp(severity, "WARNING") == 0)
        link->was_warned = true;
    else if (severity && strcmp(severity, "FATAL") == 0)
        link->is_ending = true;
}

static void note_socket(struct pg_link *link)
{
    struct stat status;
    link->socket = PQsocket(link->connection);
    link->socket_inode = link->socket >= 0 && fstat(link->socket, &status) == 0 ? status.st_ino : 0;
}

void async__pg_close(struct pg_link *link)
{
    PQfinish(link->connection);
    link->connection = NULL;
    link->socket_inode = 0;
}

void async__pg_abandon(struct pg_link *link)
{
    struct stat status;
    if (link->socket_inode && fstat(link->socket, &status) == 0 && S_ISSOCK(status.st_mode) &&
        status.st_ino == link->socket_inode)
        close(link->socket);
    link->connection = NULL;
    link->socket_inode = 0;
}

static enum store_status shake_hands(struct pg_link *link, struct async_reason *reason)
{
    PostgresPollingStatusType step =
        PQstatus(link->connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (step == PGRES_POLLING_READING || step == PGRES_POLLING_WRITING) {
        note_socket(link);
        int64_t patience = patience_in_milliseconds(link);
        if (!await(link, step == PGRES_POLLING_READING ? POLLIN : POLLOUT, patience))
            return fail_for_silence(patience, reason);
        step = PQconnectPoll(link->connection);
    }
    if (step != PGRES_POLLING_OK || PQsetnonblocking(link->connection, 1) != 0)
        return async__pg_connecting_failed(link->connection, reason);
    return STORE_OK;
}

enum store_status async__pg_open(struct pg_link *link, const struct pg_address *address,
                                 size_t host, const struct pg_ip *ip, struct async_reason *reason)
{
    link->connection = async__pg_start_connecting(address, host, ip);
    if (!link->connection)
        return async__store_fail(STORE_UNUSABLE, reason, "out of memory");
    link->has_session = link->is_ending = false;
    link->prepared = NULL;
    PQsetNoticeReceiver(link->connection, receive_notice, link);
    PQsetErrorVerbosity(link->connection, PQERRORS_VERBOSE);
    enum store_status status = shake_hands(link, reason);
    if (status != STORE_OK)
        async__pg_close(link);
    return status;
}

bool async__pg_is_alive(struct pg_link *link)
{
    /* PQisBusy parses what has been read, which may be the error with which a session ends. */
    while (link->connection && await(link, POLLIN, 0))
        if (!PQconsumeInput(link->connection) || PQisBusy(link->connection) || link->is_ending)
            async__pg_close(link);
    return link->connection;
}

static bool is_error(const PGresult *result)
{
    return PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK;
}

/* Sends what libpq has queued, and keeps the first error in the reply, or else the last result. */
static enum store_status exchange(struct pg_link *link, int64_t patience, struct pg_reply *reply,
                                  struct async_reason *reason)
{
    PGconn *connection = link->connection;
    bool is_connected = true, is_sent = false;
    for (;;) {
        if (is_connected && !is_sent) {
            int unsent = PQflush(connection);
            is_sent = unsent == 0;
            is_connected = unsent >= 0;
        }
        while (!PQisBusy(connection)) {
            PGresult *result = PQgetResult(connection);
            if (!result)
                return is_error(reply->result)
                           ? async__pg_statement_failed(connection, reply->result, reason)
                           : STORE_OK;
            bool has_error = reply->result && is_error(reply->result);
            PQclear(has_error ? result : reply->result);
            if (!has_error)
                reply->result = result;
        }
        if (!is_connected)
            return async__pg_statement_failed(connection, reply->result, reason);
        if (!await(link, is_sent ? POLLIN : POLLIN | POLLOUT, patience))
            return fail_for_silence(patience, reason);
        is_connected = PQconsumeInput(connection);
    }
}

static enum store_status prepare(struct pg_link *link, struct pg_statement statement,
                                 struct async_reason *reason)
{
    struct pg_reply reply = {0};
    enum store_status status =
        PQsendPrepare(link->connection, PREPARED, statement.sql, statement.parameter_count, NULL)
            ? exchange(link, patience_in_milliseconds(link), &reply, reason)
            : async__pg_statement_failed(link->connection, NULL, reason);
    async__pg_reply_free(&reply);
    link->prepared = status == STORE_OK ? statement.sql : NULL;
    return status;
}

static bool queue(struct pg_link *link, struct pg_statement statement,
                  const struct pg_request *request)
{
    if (!request)
        return PQsendQuery(link->connection, statement.sql);
    const char *const *values = (const char *const *)request->values;
    if (statement.sql == link->prepared)
        return PQsendQueryPrepared(link->connection, PREPARED, statement.parameter_count, values,
                                   request->lengths, async__pg_binary, 1);
    return PQsendQueryParams(link->connection, statement.sql, statement.parameter_count, NULL,
                             values, request->lengths, async__pg_binary, 1);
}

enum store_status async__pg_run(struct pg_link *link, struct pg_statement statement,
                                const struct pg_request *request, struct pg_reply *reply,
                                struct async_reason *reason)
{
    async__pg_reply_free(reply);
    if (request && request->fault)
        return async__store_fail(STORE_UNUSABLE, reason, "%s", request->fault);
    link->is_committing = link->was_warned = false;
    int64_t patience = patience_in_milliseconds(link);
    if (request)
        patience *= (int64_t)(1 + request->items / ITEMS_PER_PATIENCE +
                              request->bytes / BYTES_PER_PATIENCE);
    enum store_status status = statement.is_frequent && link->has_session && !link->prepared
                                   ? prepare(link, statement, reason)
                                   : STORE_OK;
    /* libpq does not say how much it has sent, so from here on the server may have all it needs. */
    bool is_queued = status == STORE_OK && queue(link, statement, request);
    if (is_queued)
        status = exchange(link, patience, reply, reason);
    else if (status == STORE_OK)
        status = async__pg_statement_failed(link->connection, NULL, reason);

    if (status == STORE_OK && link->was_warned)
        status = async__store_fail(STORE_IN_DOUBT, reason,
                                   "the server stopped waiting for its synchronous standby");
    else if (status != STORE_OK && statement.commits && is_queued &&
             (link->is_committing || !async__pg_is_refusal(reply->result)))
        status = STORE_IN_DOUBT;
    if (status != STORE_OK &&
        (status != STORE_BUSY || PQtransactionStatus(link->connection) != PQTRANS_IDLE))
        async__pg_close(link);
    return status;
}
