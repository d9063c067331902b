#include "postgresql/session.h"

#include "postgresql/schema.h"

#include <stdlib.h>
#include <string.h>

static enum store_status greet(const struct pg_store *store, struct pg_link *link,
                               int64_t *identity, struct async_reason *reason)
{
    static const struct pg_statement query = {
        .sql = "SELECT pg_catalog.pg_backend_pid(), "
               "pg_catalog.current_setting('server_version_num')::integer, "
               "pg_catalog.current_setting('transaction_read_only')::boolean, "
               "pg_catalog.getdatabaseencoding() IN ('UTF8', 'SQL_ASCII'), " PG_HAS_TABLES};
    enum {
        PROCESS,
        VERSION,
        IS_READ_ONLY,
        TAKES_UTF8,
        HAS_TABLES,
        FACTS
    };
    struct pg_reply reply = {0};
    enum store_status status = async__pg_run(link, query, &(struct pg_request){0}, &reply, reason);
    int64_t facts[FACTS];
    for (int i = 0; i < FACTS; i++)
        facts[i] = async__pg_number(async__pg_column(&reply, i));
    async__pg_reply_free(&reply);
    if (status != STORE_OK)
        return status;

    /* A pooler makes up the process id that it gives a client. */
    link->has_session = facts[PROCESS] == PQbackendPID(link->connection);
    if (facts[VERSION] < 130000)
        return async__store_fail(STORE_UNUSABLE, reason, "the server is older than PostgreSQL 13");
    if (facts[IS_READ_ONLY])
        return async__store_fail(STORE_AWAY, reason, "the server is read-only");
    if (!facts[TAKES_UTF8])
        return async__store_fail(STORE_UNUSABLE, reason, "the database's encoding is not UTF8");
    if (!facts[HAS_TABLES])
        status = store->may_create ? async__pg_create_tables(link, reason)
                                   : async__store_fail(STORE_UNUSABLE, reason,
                                                       "the database has no asyncgen tables");
    return status == STORE_OK ? async__pg_identify(link, identity, reason) : status;
}

/*
 * Keeps a lasting failure in preference to any other. Passing ones are all listed, as libpq lists
 * them, since the last may come from an address at which no server is meant to be.
 */
static void note_failure(enum store_status *worst, struct async_reason *reason,
                         enum store_status status, const struct async_reason *cause)
{
    if (*worst == STORE_UNUSABLE)
        return;
    if (*worst == STORE_OK || status == STORE_UNUSABLE) {
        *reason = *cause;
    } else if (!strstr(reason->text, cause->text)) {
        struct async_reason earlier = *reason;
        async__store_fail(status, reason, "%s; %s", earlier.text, cause->text);
    }
    *worst = status;
}

/* The resolver may give the addresses in another order each time. */
static size_t first_to_try(const struct pg_ips *ips, const struct pg_place *place)
{
    for (size_t i = 0; i < ips->count; i++)
        if (strcmp(ips->items[i].text, place->ip.text) == 0)
            return i + place->has_failed;
    return 0;
}

static enum store_status try_host(const struct pg_store *store, struct pg_link *link,
                                  struct pg_place *place, int64_t *identity,
                                  struct async_reason *reason)
{
    struct pg_ips ips;
    enum store_status worst = async__pg_resolve_host(&store->address, place->host, &ips, reason);
    if (worst != STORE_OK)
        return worst;
    for (size_t first = first_to_try(&ips, place), tried = 0; tried < ips.count; tried++) {
        const struct pg_ip *ip = &ips.items[(first + tried) % ips.count];
        struct async_reason cause;
        enum store_status status = async__pg_open(link, &store->address, place->host, ip, &cause);
        if (status == STORE_OK)
            status = greet(store, link, identity, &cause);
        if (status == STORE_OK) {
            *place = (struct pg_place){.host = place->host, .ip = *ip};
            worst = STORE_OK;
            break;
        }
        async__pg_close(link);
        note_failure(&worst, reason, status, &cause);
    }
    free(ips.items);
    return worst;
}

/*
 * Tries each address of each host once, starting at `*place`, which it sets to the one that
 * answers. libpq would wait for ever on a silent one.
 */
static enum store_status find_server(const struct pg_store *store, struct pg_link *link,
                                     struct pg_place *place, int64_t *identity,
                                     struct async_reason *reason)
{
    enum store_status worst = STORE_OK;
    for (size_t tried = 0; tried < store->address.host_count; tried++) {
        struct async_reason cause;
        enum store_status status = try_host(store, link, place, identity, &cause);
        if (status == STORE_OK)
            return STORE_OK;
        note_failure(&worst, reason, status, &cause);
        place->host = (place->host + 1) % store->address.host_count;
    }
    return worst;
}

enum store_status async__pg_probe(struct pg_store *store, struct async_reason *reason)
{
    struct pg_link link = {.patience = store->base.patience};
    int64_t identity = 0;
    struct pg_place place = {0};
    enum store_status status = find_server(store, &link, &place, &identity, reason);
    async__pg_close(&link);
    if (status == STORE_OK)
        store->identity = identity;
    return status;
}

/* Empties libpq's list of notifications, which would otherwise grow without limit. */
static void gather_news(struct pg_store *store)
{
    if (!store->is_listening)
        return;
    if (!async__pg_is_alive(&store->link)) {
        store->is_listening = false;
        store->news = NEWS_OF_WORK | NEWS_OF_ENDS; /* any may have been missed */
        return;
    }
    PGconn *connection = store->link.connection;
    for (PGnotify *notice; (notice = PQnotifies(connection)); PQfreemem(notice)) {
        const char *colon = strchr(notice->extra, ':');
        if (!colon || strcmp(colon + 1, store->executor) != 0 ||
            notice->be_pid == PQbackendPID(connection))
            continue;
        store->news |= strncmp(notice->extra, "ends:", 5) == 0 ? NEWS_OF_ENDS : NEWS_OF_WORK;
        store->is_bookmark_stale |= strncmp(notice->extra, "back:", 5) == 0;
    }
}

unsigned async__pg_news(struct store *base)
{
    struct pg_store *store = pg_store_of(base);
    gather_news(store);
    unsigned news = store->news;
    store->news = 0;
    return news;
}

enum store_status async__pg_connect(struct pg_store *store, struct async_reason *reason)
{
    store->link.patience = store->base.patience;
    gather_news(store);
    if (store->is_listening || async__pg_is_alive(&store->link))
        return STORE_OK;
    int64_t identity = 0;
    enum store_status status = find_server(store, &store->link, &store->place, &identity, reason);
    if (status != STORE_OK)
        return status;
    store->identity = identity;
    store->is_bookmark_stale = true;
    store->base.poll_interval =
        store->link.has_session ? PG_POLL_INTERVAL : PG_POLL_INTERVAL_WITH_POOLER;
    if (store->executor && store->link.has_session) {
        struct pg_reply reply = {0};
        status = async__pg_run(&store->link, (struct pg_statement){.sql = "LISTEN asyncgen"}, NULL,
                               &reply, reason);
        async__pg_reply_free(&reply);
        store->is_listening = status == STORE_OK;
        if (status != STORE_OK)
            async__pg_close(&store->link);
    }
    return status;
}

enum store_status async__pg_ask(struct pg_store *store, struct pg_statement statement,
                                const struct pg_request *request, struct pg_reply *reply,
                                struct async_reason *reason)
{
    /* If connecting fails, the caller must not find the answer to its previous statement. */
    async__pg_reply_free(reply);
    enum store_status status = async__pg_connect(store, reason);
    if (status != STORE_OK)
        return status;
    status = async__pg_run(&store->link, statement, request, reply, reason);
    if (status == STORE_AWAY || status == STORE_IN_DOUBT) {
        store->place.host = (store->place.host + 1) % store->address.host_count;
        store->place.has_failed = true;
    }
    return status;
}
