/* Inserts calls in a transaction of the program's own. */
#include "sqlite/connection.h"
#include "sqlite/operations.h"
#include "sqlite/schema.h"
#include "sqlite/steps.h"

static void check_connection(struct session *session, const char *store_path)
{
    const char *path = sqlite3_db_filename(session->db, "main");
    struct stat theirs, ours;
    if (sqlite3_get_autocommit(session->db))
        FAIL(session, STORE_UNUSABLE, "the connection is not in a transaction");
    else if (!path || !*path)
        FAIL(session, STORE_UNUSABLE,
             "the connection is to a temporary database, not to the store");
    else if (async__sqlite_has_moved(session->db))
        FAIL(session, STORE_UNUSABLE, "the connection's file has been deleted or replaced");
    else if (stat(path, &theirs) != 0 || stat(store_path, &ours) != 0 ||
             theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino)
        FAIL(session, STORE_UNUSABLE, "the connection is to %s, not to the store", path);
}

/*
 * A transaction that reads first does not wait for the write lock, whatever its busy timeout. So
 * this begins with a statement that takes that lock and changes nothing.
 */
static void prepare_tables(struct session *session, bool may_create)
{
    int result = sqlite3_exec(session->db, "UPDATE main.asyncgen_store SET format = format WHERE 0",
                              NULL, NULL, NULL);
    if ((result & 0xff) != SQLITE_ERROR) /* as it is if there is no such table */
        async__sqlite_check(session, result);
    unsigned format = async__sqlite_format(session);
    if (format < STORE_FORMAT && may_create)
        async__sqlite_migrate(session);
    else if (format < STORE_FORMAT)
        async__sqlite_refuse_format(session, format);
}

enum store_status async__sqlite_write(const struct store *store, void *connection,
                                      struct new_call *calls, struct async_reason *reason)
{
    if (!connection)
        return async__store_fail(STORE_UNUSABLE, reason, "the connection is NULL");
    struct session session = {.db = connection, .reason = reason};
    sqlite3_mutex_enter(sqlite3_db_mutex(session.db));
    check_connection(&session, store->name);
    async__sqlite_script(&session, "SAVEPOINT asyncgen");
    if (!session.status) {
        sqlite3_int64 last_rowid = sqlite3_last_insert_rowid(session.db);
        prepare_tables(&session, ((const struct sqlite_store *)store)->may_create);
        async__sqlite_read_clocks(&session);
        async__sqlite_insert(&session, calls);
        async__sqlite_finalize(&session);
        async__sqlite_script(&session, "RELEASE asyncgen");
        if (session.status)
            sqlite3_exec(session.db, "ROLLBACK TO asyncgen; RELEASE asyncgen", NULL, NULL, NULL);
        sqlite3_set_last_insert_rowid(session.db, last_rowid);
    }
    sqlite3_mutex_leave(sqlite3_db_mutex(session.db));
    return session.status;
}
