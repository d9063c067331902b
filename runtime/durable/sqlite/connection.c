#include "sqlite/connection.h"

#include "sqlite/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct side_path {
    char text[SIDE_PATH_SIZE];
};

static struct side_path beside(const struct sqlite_store *store, const char *suffix)
{
    struct side_path path;
    (void)snprintf(path.text, sizeof path.text, "%s%s", store->path, suffix);
    return path;
}

static int find_bell(struct sqlite_store *store)
{
    if (async__sqlite_bell_is_at(&store->bell, store->bell_path))
        return 0;
    return async__sqlite_bell_open(&store->bell, store->bell_path, store->path, store->wants_news);
}

void async__sqlite_lock(struct sqlite_store *store)
{
    while (!store->has_lock && !store->session.status) {
        int error = store->bell.file < 0 ? find_bell(store) : 0;
        if (!error) {
            pthread_mutex_unlock(&store->mutex);
            error = async__sqlite_bell_lock(&store->bell);
            pthread_mutex_lock(&store->mutex);
        }
        if (!error &&
            !(store->has_lock = async__sqlite_bell_is_at(&store->bell, store->bell_path))) {
            async__sqlite_bell_unlock(&store->bell);
            error = find_bell(store);
        }
        if (error == ENOENT)
            FAIL(&store->session, STORE_UNUSABLE, "its folder does not exist");
        else if (error)
            FAIL(&store->session, STORE_UNUSABLE, "cannot use the -bell file beside it: %s",
                 strerror(error));
    }
}

void async__sqlite_unlock(struct sqlite_store *store)
{
    if (store->has_lock)
        async__sqlite_bell_unlock(&store->bell);
    store->has_lock = false;
}

bool async__sqlite_has_moved(sqlite3 *db)
{
    int has_moved = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}

void async__sqlite_close(struct sqlite_store *store, bool tidies)
{
    if (!store->session.db)
        return;
    async__sqlite_finalize(&store->session);
    async__sqlite_checkpointer_stop(&store->checkpointer);
    /* The guards would keep SQLite from finding that it is the last user. */
    async__sqlite_unguard(store->database_guard);
    async__sqlite_unguard(store->index_guard);
    store->database_guard = store->index_guard = NULL;
    sqlite3_db_config(store->session.db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !tidies, NULL);
    sqlite3_close(store->session.db);
    store->session.db = NULL;
    async__sqlite_sweep_guards();
}

/* SQLite's own function also follows a link to a file that does not exist yet. */
static void resolve(struct sqlite_store *store)
{
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    if (!vfs || (vfs->xFullPathname(vfs, store->base.name, PATH_MAX, store->path) & 0xff))
        FAIL(&store->session, STORE_UNUSABLE, "cannot follow its path: %s", strerror(errno));
    else if (strlen(store->path) + sizeof "-journal" > (size_t)vfs->mxPathname)
        FAIL(&store->session, STORE_UNUSABLE, "its path is too long for SQLite");
    (void)snprintf(store->bell_path, sizeof store->bell_path, "%s-bell", store->path);
}

/* SQLite would apply the WAL of a file that has gone to the next file of that name. */
static void remove_wal(const struct sqlite_store *store)
{
    unlink(beside(store, "-wal").text);
    unlink(beside(store, "-shm").text);
}

static bool has_own_wal(const struct sqlite_store *store)
{
    return store->index_guard &&
           async__sqlite_guard_is_at(store->index_guard, beside(store, "-shm").text);
}

/*
 * Closes a file that has been deleted or moved. The first process to notice copies the last commits
 * from the WAL into that file, and removes the WAL.
 */
static void abandon(struct sqlite_store *store)
{
    if (has_own_wal(store))
        async__sqlite_lock(store);
    if (store->has_lock && has_own_wal(store)) {
        async__sqlite_reset(&store->session);
        sqlite3_wal_checkpoint_v2(store->session.db, "main", SQLITE_CHECKPOINT_FULL, NULL, NULL);
        remove_wal(store);
    }
    async__sqlite_close(store, false);
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static void create_file(struct sqlite_store *store)
{
    if (!store->may_create)
        FAIL(&store->session, STORE_UNUSABLE, "the file does not exist");
    async__sqlite_lock(store);
    if (store->session.status || !is_missing(store->path))
        return;
    remove_wal(store);
    int file = open(store->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) {
        close(file);
        (void)fprintf(stderr, "asyncgen: created the store %s\n", store->base.name);
    } else if (errno != EEXIST) {
        FAIL(&store->session, STORE_UNUSABLE, "cannot create the file: %s", strerror(errno));
    }
}

static void open_file(struct sqlite_store *store, bool to_write)
{
    struct session *session = &store->session;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE |
                SQLITE_OPEN_EXRESCODE;
    if (session->status ||
        !async__sqlite_check(session, sqlite3_open_v2(store->path, &session->db, flags, NULL)))
        return;
    /* Reading would leave a read-only WAL index behind, which would keep writers out for good. */
    if (sqlite3_db_readonly(session->db, "main") &&
        (to_write || is_missing(beside(store, "-shm").text)))
        async__sqlite_check(session, SQLITE_READONLY);
    sqlite3_busy_timeout(session->db, BUSY_MILLISECONDS);
    /* A statement is then never prepared again because of the values that are bound to it. */
    sqlite3_db_config(session->db, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
    async__sqlite_checkpointer_start(&store->checkpointer, session->db);
    /* On macOS, fsync alone leaves a commit in the drive's cache. */
    async__sqlite_script(
        session, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;"
                 "PRAGMA journal_size_limit = 16777216");
}

static bool gives_wal(struct session *session, const char *pragma)
{
    sqlite3_stmt *row = async__sqlite_query(session, pragma, NULL, 0);
    const char *mode = (const char *)sqlite3_column_text(row, 0);
    bool is_wal = mode && strcmp(mode, "wal") == 0;
    if (row)
        async__sqlite_next(session, row);
    return is_wal;
}

/* It needs the bell's lock, because switching to WAL fails at once if two connections try it. */
static void set_up(struct session *session)
{
    if (!gives_wal(session, "PRAGMA journal_mode = WAL"))
        FAIL(session, STORE_UNUSABLE, "SQLite cannot use a write-ahead log for this file");
    async__sqlite_script(session, "BEGIN IMMEDIATE");
    async__sqlite_migrate(session);
    async__sqlite_script(session, "COMMIT");
}

static struct guard *guard(struct session *session, const char *path, enum guarded_file kind)
{
    struct guard *guard = session->status ? NULL : async__sqlite_guard(path, kind);
    if (!guard)
        FAIL(session, STORE_UNUSABLE, "cannot lock the file: %s", strerror(errno));
    return guard;
}

/* Returns without a connection if it had to wait for the bell's lock first. */
static void try_connecting(struct sqlite_store *store, bool to_write)
{
    struct session *session = &store->session;
    resolve(store);
    if (!session->status && is_missing(store->path))
        create_file(store);
    open_file(store, to_write);
    unsigned format = async__sqlite_format(session);
    if (format < STORE_FORMAT && !store->may_create)
        async__sqlite_refuse_format(session, format);
    bool is_wal = gives_wal(session, "PRAGMA journal_mode");
    if (!session->status && (format < STORE_FORMAT || (to_write && !is_wal))) {
        if (!store->has_lock) {
            async__sqlite_close(store, true);
            async__sqlite_lock(store);
            return;
        }
        set_up(session);
        is_wal = true;
    }
    if (is_wal) {
        store->database_guard = guard(session, store->path, GUARD_DATABASE);
        store->index_guard = guard(session, beside(store, "-shm").text, GUARD_WAL_INDEX);
    }
    if (session->status)
        async__sqlite_close(store, true);
}

void async__sqlite_connect(struct sqlite_store *store, bool to_write)
{
    struct session *session = &store->session;
    if (session->status)
        return;
    if (session->db && async__sqlite_has_moved(session->db))
        abandon(store);
    else if (to_write && !store->index_guard) /* it was reading a file that has no WAL */
        async__sqlite_close(store, true);
    while (!session->db && !session->status)
        try_connecting(store, to_write);
    /* A reader can do without the bell. */
    if (!session->status && store->wants_news && !store->has_lock)
        find_bell(store);
}

void async__sqlite_disconnect(struct sqlite_store *store)
{
    struct async_reason unused;
    store->session.status = STORE_OK;
    store->session.reason = &unused;
    if (store->session.db && async__sqlite_has_moved(store->session.db))
        abandon(store);
    async__sqlite_close(store, true);
    async__sqlite_unlock(store);
    async__sqlite_bell_close(&store->bell);
    store->session.reason = NULL;
}
