#include "spy.h"

#include "sqlite/connection.h"

struct spy spy;

static const sqlite3_io_methods *real_log, *real_database;
static sqlite3_io_methods log_methods, database_methods;

sqlite3 *store_connection(void)
{
    return ((struct sqlite_store *)store())->session.db;
}

static int write_log(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    spy.log_writes++;
    return spy.write_error ? spy.write_error : real_log->xWrite(file, bytes, count, offset);
}

/* No test needs the data to survive a power cut, so it saves the time of a real sync. */
static int sync_log(sqlite3_file *file, int flags)
{
    (void)file;
    (void)flags;
    spy.log_syncs++;
    return spy.sync_error;
}

static int write_database(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    spy.database_writes++;
    spy.unlocked_database_writes += spy.rival && seam_run(spy.rival, "BEGIN IMMEDIATE; ROLLBACK");
    return real_database->xWrite(file, bytes, count, offset);
}

void start_spying(void)
{
    sqlite3_file *log, *database;
    TURN(0);
    sqlite3_file_control(store_connection(), "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    sqlite3_file_control(store_connection(), "main", SQLITE_FCNTL_FILE_POINTER, &database);
    log_methods = *(real_log = log->pMethods);
    log_methods.xWrite = write_log;
    log_methods.xSync = sync_log;
    log->pMethods = &log_methods;
    database_methods = *(real_database = database->pMethods);
    database_methods.xWrite = write_database;
    database->pMethods = &database_methods;
    spy = (struct spy){0};
}
