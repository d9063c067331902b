/*
 * The PostgreSQL store. Its logic is in the server, in the routines of the folder `sql`, so that a
 * turn is one message each way. The C code connects, sends parameters and reads replies.
 */
#include "postgresql/insert.h"
#include "postgresql/inspect.h"
#include "postgresql/schema.h"
#include "postgresql/turn.h"

#include <stdlib.h>
#include <string.h>

static void disconnect(struct store *base)
{
    struct pg_store *store = pg_store_of(base);
    async__pg_close(&store->link);
    store->is_listening = false;
}

static void free_store(struct store *base)
{
    struct pg_store *store = pg_store_of(base);
    disconnect(base);
    async__pg_address_free(&store->address);
    free(store->executor);
    free(store);
}

static struct store *make(const char *address, struct store_options options,
                          struct async_reason *reason)
{
    struct pg_store *store = calloc(1, sizeof *store);
    if (!store || (options.executor && !(store->executor = strdup(options.executor)))) {
        free(store);
        async__store_fail(STORE_UNUSABLE, reason, "out of memory");
        return NULL;
    }
    for (char *letter = store->executor; letter && *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    if (!async__pg_address_parse(&store->address, address, reason)) {
        free_store(&store->base);
        return NULL;
    }
    store->base = (struct store){&async__postgresql_store, store->address.name, PG_POLL_INTERVAL,
                                 options.patience};
    store->may_create = options.may_create;
    return &store->base;
}

static void forget(struct store *base)
{
    struct pg_store *store = pg_store_of(base);
    async__pg_abandon(&store->link);
    store->client = 0;
    store->is_listening = store->is_in_doubt = false;
    store->news = 0;
}

static enum store_status begin(struct store *store, struct async_reason *reason)
{
    return async__pg_connect(pg_store_of(store), reason);
}

static int descriptor(struct store *base)
{
    const struct pg_store *store = pg_store_of(base);
    return store->is_listening ? PQsocket(store->link.connection) : -1;
}

const struct store_kind async__postgresql_store = {.name = "postgresql",
                                                   .make = make,
                                                   .free = free_store,
                                                   .disconnect = disconnect,
                                                   .forget = forget,
                                                   .begin = begin,
                                                   .turn = async__pg_turn,
                                                   .look_up = async__pg_look_up,
                                                   .list = async__pg_list,
                                                   .count = async__pg_count,
                                                   .change = async__pg_change,
                                                   .descriptor = descriptor,
                                                   .news = async__pg_news,
                                                   .write = async__pg_write,
                                                   .print_schema = async__pg_print_schema};
