/* Which kind of store an address names. */
#include "store/store.h"

#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_url(const char *address)
{
    return strspn(address, LETTERS) &&
           strncmp(address + strspn(address, LETTERS "0123456789+-."), "://", 3) == 0;
}

static bool is_postgresql(const char *address)
{
    return strncasecmp(address, "postgresql://", 13) == 0 ||
           strncasecmp(address, "postgres://", 11) == 0;
}

bool async__store_accepts(const char *address)
{
    return !is_url(address) || is_postgresql(address);
}

struct store *async__store_make(const char *address, struct store_options options,
                                struct async_reason *reason)
{
    if (!is_url(address))
        return async__sqlite_store.make(address, options, reason);
#ifdef WITH_POSTGRESQL
    if (is_postgresql(address))
        return async__postgresql_store.make(address, options, reason);
#endif
    async__store_fail(STORE_UNUSABLE, reason, "%s",
                      is_postgresql(address)
                          ? "libasyncgen-durable was built without PostgreSQL"
                          : "the store is neither a file nor a postgresql:// address");
    return NULL;
}
