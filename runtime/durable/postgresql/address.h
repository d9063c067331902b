/* A postgresql:// address, taken apart so that each of its hosts can be tried in turn. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_ADDRESS_H
#define ASYNCGEN_DURABLE_POSTGRESQL_ADDRESS_H

#include "postgresql/resolve.h"

#include <libpq-fe.h>

/* It does not change once it has been made, so any thread may use it. */
struct pg_address {
    PQconninfoOption *options;
    char *hosts, *numeric_hosts, *ports; /* lists with commas, each of which may be NULL */
    size_t host_count;                   /* at least 1 */
    char *name;                          /* without the password */
};

/* A reason never repeats any part of the address. Free the address even after a failure. */
bool async__pg_address_parse(struct pg_address *address, const char *url,
                             struct async_reason *reason);
void async__pg_address_free(struct pg_address *address);

/* What async__pg_resolve does, for one of the hosts, which need not be a name. */
enum store_status async__pg_resolve_host(const struct pg_address *address, size_t host,
                                         struct pg_ips *ips, struct async_reason *reason);
/* What PQconnectStart does, for one address of one host. NULL if there is no memory. */
PGconn *async__pg_start_connecting(const struct pg_address *address, size_t host,
                                   const struct pg_ip *ip);

#endif
