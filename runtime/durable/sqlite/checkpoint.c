#include "sqlite/checkpoint.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    COPY_PAGES = 800,
    COPY_AGAIN_PAGES = 100,
    RESTART_PAGES = 3000
};

static int note_commit(void *context, sqlite3 *db, const char *name, int pages)
{
    struct checkpointer *checkpointer = context;
    (void)db;
    (void)name;
    if (pages < checkpointer->pages)
        checkpointer->pages_at_copy = checkpointer->pages_at_restart = 0;
    checkpointer->pages = pages;
    return SQLITE_OK;
}

void async__sqlite_checkpointer_start(struct checkpointer *checkpointer, sqlite3 *db)
{
    *checkpointer = (struct checkpointer){.db = db};
    sqlite3_wal_hook(db, note_commit, checkpointer); /* in place of the automatic checkpoint */
}

void async__sqlite_checkpointer_stop(struct checkpointer *checkpointer)
{
    sqlite3_close(checkpointer->second);
    *checkpointer = (struct checkpointer){0};
}

static bool open_second(struct checkpointer *checkpointer)
{
    if (checkpointer->second)
        return true;
    if (sqlite3_open_v2(sqlite3_db_filename(checkpointer->db, "main"), &checkpointer->second,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE,
                        NULL) != SQLITE_OK) {
        sqlite3_close(checkpointer->second);
        checkpointer->second = NULL;
        return false;
    }
    sqlite3_db_config(checkpointer->second, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_busy_timeout(checkpointer->second, BUSY_MILLISECONDS);
    sqlite3_exec(checkpointer->second, "PRAGMA fullfsync = ON", NULL, NULL, NULL);
    return true;
}

static bool run(sqlite3 *db, const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

/* Copies what no reader still needs, while the second connection keeps writers out. */
static void copy(struct checkpointer *checkpointer)
{
    if (run(checkpointer->second, "BEGIN IMMEDIATE"))
        sqlite3_wal_checkpoint_v2(checkpointer->db, "main", SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

/*
 * If SQLite gives up waiting for the write lock, it checkpoints without it. A reader makes that
 * safe: one that uses the WAL keeps it from being reset, and any other keeps it from being copied.
 */
static int wait_or_pin(void *context, int tries)
{
    struct checkpointer *checkpointer = context;
    if (tries >= BUSY_MILLISECONDS) {
        run(checkpointer->second, "BEGIN; PRAGMA schema_version");
        return 0;
    }
    sqlite3_sleep(1);
    return 1;
}

/* Readers that overlap would keep the WAL from ever starting afresh, so this waits for them. */
static void restart(struct checkpointer *checkpointer)
{
    sqlite3_busy_handler(checkpointer->db, wait_or_pin, checkpointer);
    sqlite3_wal_checkpoint_v2(checkpointer->db, "main", SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    sqlite3_busy_timeout(checkpointer->db, BUSY_MILLISECONDS);
}

void async__sqlite_checkpoint_if_due(struct checkpointer *checkpointer)
{
    int pages = checkpointer->pages;
    if (pages < COPY_PAGES || pages - checkpointer->pages_at_copy < COPY_AGAIN_PAGES ||
        !open_second(checkpointer))
        return;
    checkpointer->pages_at_copy = pages;
    if (pages - checkpointer->pages_at_restart >= RESTART_PAGES) {
        checkpointer->pages_at_restart = pages;
        restart(checkpointer);
    } else {
        copy(checkpointer);
    }
    if (!sqlite3_get_autocommit(checkpointer->second))
        run(checkpointer->second, "ROLLBACK");
}
