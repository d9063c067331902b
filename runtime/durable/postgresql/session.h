/* A store's state, and its connection to whichever of its hosts can be written to. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_SESSION_H
#define ASYNCGEN_DURABLE_POSTGRESQL_SESSION_H

#include "postgresql/link.h"

enum {
    PG_POLL_INTERVAL = 1000000,
    PG_POLL_INTERVAL_WITH_POOLER = 100000
};

/* Where a search for the server begins. */
struct pg_place {
    size_t host;     /* the one that it is connected to, or is to try first */
    struct pg_ip ip; /* the address that answered last */
    bool has_failed; /* that address has failed since, and so is tried after its host's others */
};

struct pg_store {
    struct store base;
    /* These three never change, so `write` may use them on any thread. */
    struct pg_address address;
    char *executor; /* in lower case; or NULL */
    bool may_create;
    /* The PG_IDENTITY of the tables that it last connected to, or 0. `write` sets it too. */
    _Atomic int64_t identity;

    struct pg_link link;
    struct pg_place place;
    int64_t client;    /* its turns lock this random number; 0 before the first turn */
    bool is_listening; /* or was, when the link was last open */
    bool is_in_doubt;  /* about a turn, and none has succeeded since */
    unsigned news;
    /* See asyncgen.move_bookmark. Functions that do not fit here go without. */
    int64_t bookmark[1024];
    size_t bookmark_length;
    bool is_bookmark_stale;
};

static inline struct pg_store *pg_store_of(struct store *store)
{
    return (struct pg_store *)store;
}

/* Connects unless it has a live connection already. */
enum store_status async__pg_connect(struct pg_store *store, struct async_reason *reason);
/* Connects, and does what async__pg_run does. */
enum store_status async__pg_ask(struct pg_store *store, struct pg_statement statement,
                                const struct pg_request *request, struct pg_reply *reply,
                                struct async_reason *reason);
unsigned async__pg_news(struct store *base);

/* Learns the store's identity through a connection that it closes again. Any thread may call it. */
enum store_status async__pg_probe(struct pg_store *store, struct async_reason *reason);

#endif
