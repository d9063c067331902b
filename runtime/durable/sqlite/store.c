/* The store that is an SQLite file. */
#include "sqlite/fork.h"
#include "sqlite/operations.h"
#include "sqlite/schema.h"
#include "sqlite/steps.h"
#include "sqlite/transaction.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NULL with errno. */
static char *absolute(const char *path)
{
    if (path[0] == '/')
        return strdup(path);
    char folder[PATH_MAX], *full;
    if (!getcwd(folder, sizeof folder))
        return NULL;
    if (strncmp(path, "./", 2) == 0)
        path += 2;
    return asprintf(&full, "%s%s%s", folder, folder[1] ? "/" : "", path) < 0 ? NULL : full;
}

static struct store *make(const char *address, struct store_options options,
                          struct async_reason *reason)
{
    if (!*address) {
        async__store_fail(STORE_UNUSABLE, reason, "the store's path is empty");
        return NULL;
    }
    char *name = absolute(address);
    if (!name) {
        async__store_fail(STORE_UNUSABLE, reason, "cannot find the store's full path: %s",
                          strerror(errno));
        return NULL;
    }
    struct sqlite_store *store = malloc(sizeof *store);
    if (!store) {
        free(name);
        async__store_fail(STORE_UNUSABLE, reason, "out of memory");
        return NULL;
    }
    *store = (struct sqlite_store){.base = {.kind = &async__sqlite_store,
                                            .name = name,
                                            .poll_interval = async__file_poll_interval,
                                            .patience = options.patience},
                                   .may_create = options.may_create,
                                   .wants_news = options.executor != NULL,
                                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                                   .bell = CLOSED_BELL};
    return &store->base;
}

static void disconnect(struct store *store)
{
    struct sqlite_store *self = (struct sqlite_store *)store;
    if (!self->is_registered)
        return;
    pthread_mutex_lock(&self->mutex);
    async__sqlite_disconnect(self);
    pthread_mutex_unlock(&self->mutex);
    async__sqlite_unregister(self);
}

static void free_store(struct store *store)
{
    disconnect(store);
    pthread_mutex_destroy(&((struct sqlite_store *)store)->mutex);
    free((char *)store->name);
    free(store);
}

static enum store_status begin(struct store *store, struct async_reason *reason)
{
    struct sqlite_store *self = async__sqlite_enter(store, reason);
    async__sqlite_begin_writing(self);
    if (self->session.status)
        return async__sqlite_leave(self);
    pthread_mutex_unlock(&self->mutex);
    return STORE_OK;
}

static enum store_status take_turn(struct store *store, struct turn *turn,
                                   struct async_reason *reason)
{
    struct sqlite_store *self = async__sqlite_enter(store, reason);
    /* A fork may have closed the connection since `begin`, and the transaction with it. */
    async__sqlite_begin_writing(self);
    if (!self->session.status)
        async__sqlite_take_steps(&self->session, turn);
    async__sqlite_commit(self);
    return async__sqlite_leave(self);
}

static int descriptor(struct store *store)
{
    return ((struct sqlite_store *)store)->bell.watch.descriptor;
}

static unsigned news(struct store *store)
{
    return async__sqlite_bell_take_news(&((struct sqlite_store *)store)->bell);
}

const struct store_kind async__sqlite_store = {
    .name = "sqlite",
    .make = make,
    .free = free_store,
    .disconnect = disconnect,
    .forget = async__sqlite_forget,
    .begin = begin,
    .turn = take_turn,
    .look_up = async__sqlite_look_up,
    .list = async__sqlite_list,
    .count = async__sqlite_count,
    .change = async__sqlite_change_calls,
    .descriptor = descriptor,
    .news = news,
    .write = async__sqlite_write,
    .print_schema = async__sqlite_print_schema,
};
