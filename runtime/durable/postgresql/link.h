/* One connection to a server. If the server is silent for longer than `patience`, a wait fails. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_LINK_H
#define ASYNCGEN_DURABLE_POSTGRESQL_LINK_H

#include "postgresql/address.h"
#include "postgresql/reply.h"
#include "postgresql/request.h"

#include <sys/types.h>

/* Start it zeroed, but for the patience. It must not move while it is open. */
struct pg_link {
    PGconn *connection; /* NULL while it is closed */
    int64_t patience;
    /*
     * The child of a fork uses these to close the socket. It cannot trust libpq's state, and the
     * descriptor's number may have been given to another file.
     */
    _Atomic int socket;
    _Atomic ino_t socket_inode;
    bool has_session;     /* it is known to lead straight to the server, and not through a pooler */
    const char *prepared; /* the SQL of the one statement that has been prepared, or NULL */
    /* What the server has said during the current statement. */
    bool is_committing, was_warned;
    bool is_ending; /* the server has said, between statements, that it is ending the session */
};

struct pg_statement {
    const char *sql;
    int parameter_count; /* with none, `sql` may hold several statements, and the reply is text */
    bool is_frequent;    /* it is worth preparing; only one statement may say so */
    bool commits;        /* it calls asyncgen.finish_writing */
};

enum store_status async__pg_open(struct pg_link *link, const struct pg_address *address,
                                 size_t host, const struct pg_ip *ip, struct async_reason *reason);
void async__pg_close(struct pg_link *link);
/* In the child of a fork: closes its copy of the socket, and leaves libpq's memory as it is. */
void async__pg_abandon(struct pg_link *link);

/*
 * Reads what the server has sent, without waiting. If the server has gone, this closes the link and
 * returns false.
 */
bool async__pg_is_alive(struct pg_link *link);

/*
 * Runs a statement on an open link. Every failure but STORE_BUSY closes the link. The request may
 * be NULL if there are no parameters. The caller frees the reply, also after a failure.
 */
enum store_status async__pg_run(struct pg_link *link, struct pg_statement statement,
                                const struct pg_request *request, struct pg_reply *reply,
                                struct async_reason *reason);

#endif
