#include "postgresql/resolve.h"

#include <netdb.h>
#include <stdlib.h>
#include <sys/socket.h>

enum store_status async__pg_resolve(const char *name, struct pg_ips *ips,
                                    struct async_reason *reason)
{
    const struct addrinfo hints = {.ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    int error = *name ? getaddrinfo(name, NULL, &hints, &found) : 0;
    if (error)
        return async__store_fail(STORE_AWAY, reason, "cannot find the address of \"%s\": %s", name,
                                 gai_strerror(error));
    size_t most = 1;
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        most++;
    *ips = (struct pg_ips){.items = calloc(most, sizeof *ips->items)};
    for (const struct addrinfo *each = found; each && ips->items; each = each->ai_next) {
        struct pg_ip ip;
        if (getnameinfo(each->ai_addr, each->ai_addrlen, ip.text, sizeof ip.text, NULL, 0,
                        NI_NUMERICHOST) == 0)
            ips->items[ips->count++] = ip;
    }
    if (found)
        freeaddrinfo(found);
    ips->count = ips->count ? ips->count : 1;
    return ips->items ? STORE_OK : async__store_fail(STORE_UNUSABLE, reason, "out of memory");
}
