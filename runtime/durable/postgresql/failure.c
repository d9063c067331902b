#include "postgresql/failure.h"

#include <string.h>

/* By SQLSTATE, or by how that begins. Waiting does not cure any other error. */
static const struct {
    const char *state;
    enum store_status status;
} curable[] = {
    {"40", STORE_BUSY},    /* a deadlock, or a failure to serialize */
    {"55P03", STORE_BUSY}, /* lock_timeout */
    {"08", STORE_AWAY},    /* the connection failed */
    {"25006", STORE_AWAY}, /* the server is read-only */
    {"25P03", STORE_AWAY}, /* idle_in_transaction_session_timeout */
    {"53200", STORE_AWAY}, /* the server is out of memory */
    {"53300", STORE_AWAY}, /* it has too many connections */
    {"57", STORE_AWAY},    /* it is starting or stopping, or the statement was cancelled */
};

/* libpq gives no codes for a failure to connect, but a verbose message has the server's. */
static const char *const lasting_failures[] = {
    ":  28000: ", /* no such role, or pg_hba.conf refuses it */
    ":  28P01: ", /* a wrong password */
    ":  3D000: ", /* no such database */
    ":  42501: ", /* no right to connect */
    ":  42704: ", /* an unknown setting in `options` */
    ":  22023: ", /* a bad value for one */
    /* From libpq and OpenSSL. */
    "certificate", "does not support SSL", " value: \"", "invalid integer value", "invalid port",
    "definition of service", "service file",
    /* From PgBouncer, which has one code for everything. */
    "authentication failed", "no such database", "no such user", "unsupported startup parameter"};

/* Copies a message as one line, without the places in the server's source. */
static enum store_status fail_with(enum store_status status, const char *message,
                                   struct async_reason *reason)
{
    size_t length = 0;
    reason->text[0] = '\0';
    while (*(message += strspn(message, "\n\t ")) && length < sizeof reason->text) {
        size_t line = strcspn(message, "\n");
        if (strncmp(message, "LOCATION:", 9) != 0)
            length += (size_t)snprintf(reason->text + length, sizeof reason->text - length,
                                       "%s%.*s", length ? " " : "", (int)line, message);
        message += line;
    }
    return status;
}

bool async__pg_is_refusal(const PGresult *result)
{
    /* A pooler that has lost its server reports that in class 08. */
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    return state && strncmp(state, "08", 2) != 0;
}

bool async__pg_lacks_table(const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    return state && (strcmp(state, "42P01") == 0 || strcmp(state, "3F000") == 0);
}

enum store_status async__pg_statement_failed(const PGconn *connection, const PGresult *result,
                                             struct async_reason *reason)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !message)
        return fail_with(STORE_AWAY, PQerrorMessage(connection), reason);
    for (size_t i = 0; i < sizeof curable / sizeof *curable; i++)
        if (strncmp(state, curable[i].state, strlen(curable[i].state)) == 0)
            return fail_with(curable[i].status, message, reason);
    return fail_with(STORE_UNUSABLE, message, reason);
}

enum store_status async__pg_connecting_failed(const PGconn *connection, struct async_reason *reason)
{
    const char *message = PQerrorMessage(connection);
    bool lasts = PQconnectionNeedsPassword(connection);
    for (size_t i = 0; i < sizeof lasting_failures / sizeof *lasting_failures; i++)
        lasts = lasts || strstr(message, lasting_failures[i]);
    return fail_with(lasts ? STORE_UNUSABLE : STORE_AWAY, message, reason);
}
