/*
 * The numeric addresses of a host. libpq goes on to a name's next address if one refuses the
 * connection, but not if it is silent or read-only. So the store tries each of them itself.
 */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_RESOLVE_H
#define ASYNCGEN_DURABLE_POSTGRESQL_RESOLVE_H

#include "store/store.h"

struct pg_ip {
    char text[64]; /* enough for IPv6 with a zone; "" leaves the choice to libpq */
};

struct pg_ips {
    struct pg_ip *items;
    size_t count;
};

/*
 * Gives at least one address, and the caller frees `items`. If `name` is "", that one is "" too. It
 * waits for the resolver, as libpq would.
 */
enum store_status async__pg_resolve(const char *name, struct pg_ips *ips,
                                    struct async_reason *reason);

#endif
