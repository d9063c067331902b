#include "sqlite/transaction.h"

#include "sqlite/fork.h"
#include "sqlite/schema.h"

static void run(struct session *session, const char *sql)
{
    async__sqlite_query(session, sql, NULL, 0);
}

static bool is_in_transaction(const struct session *session)
{
    return session->db && !sqlite3_get_autocommit(session->db);
}

struct sqlite_store *async__sqlite_enter(struct store *store, struct async_reason *reason)
{
    struct sqlite_store *self = (struct sqlite_store *)store;
    bool is_registered = self->is_registered || async__sqlite_register(self);
    pthread_mutex_lock(&self->mutex);
    self->session.status = STORE_OK;
    self->session.reason = reason;
    self->session.news = 0;
    if (!is_registered)
        async__sqlite_check(&self->session, SQLITE_NOMEM);
    return self;
}

void async__sqlite_begin_reading(struct sqlite_store *store)
{
    async__sqlite_connect(store, false);
    async__sqlite_unlock(store); /* it has the lock only if it had to set the file up */
    run(&store->session, "BEGIN");
    async__sqlite_check_format(&store->session);
    async__sqlite_read_clocks(&store->session);
}

void async__sqlite_begin_writing(struct sqlite_store *store)
{
    struct session *session = &store->session;
    if (!is_in_transaction(session)) {
        /* Connecting finds out where the bell is, and whether there is a store to have one. */
        if (!session->db)
            async__sqlite_connect(store, true);
        async__sqlite_lock(store);
        async__sqlite_connect(store, true);
        run(session, "BEGIN IMMEDIATE");
        async__sqlite_check_format(session);
    }
    async__sqlite_read_clocks(session);
}

/*
 * After a failed write, the WAL lacks the commit's last page. After a later failure, such as in
 * fsync, it may have the whole commit, which SQLite would find when it next recovers the file.
 */
static bool may_have_committed(int error)
{
    return ((error & 0xff) == SQLITE_IOERR && error != SQLITE_IOERR_WRITE) || error == SQLITE_NOMEM;
}

void async__sqlite_commit(struct sqlite_store *store)
{
    struct session *session = &store->session;
    if (!session->status && async__sqlite_has_moved(session->db))
        FAIL(session, STORE_AWAY, "the file has been deleted or replaced");
    if (session->status)
        return;
    async__sqlite_reset(session);
    run(session, "COMMIT");
    if (session->status) {
        if (may_have_committed(sqlite3_extended_errcode(session->db)))
            session->status = STORE_IN_DOUBT;
        return;
    }
    if (session->news)
        async__sqlite_bell_ring(&store->bell, session->news);
    async__sqlite_checkpoint_if_due(&store->checkpointer);
}

enum store_status async__sqlite_leave(struct sqlite_store *store)
{
    struct session *session = &store->session;
    enum store_status status = session->status;
    async__sqlite_reset(session);
    if (is_in_transaction(session))
        sqlite3_exec(session->db, "ROLLBACK", NULL, NULL, NULL);
    /* A new connection sees a file that has been mended. One that has moved is dealt with then. */
    if (session->db && (status == STORE_UNUSABLE || status == STORE_IN_DOUBT) &&
        !async__sqlite_has_moved(session->db))
        async__sqlite_close(store, true);
    async__sqlite_unlock(store);
    pthread_mutex_unlock(&store->mutex);
    return status;
}
