#include "files.h"

#include "require.h"

#include <ftw.h>
#include <limits.h>
#include <sys/wait.h>

const char seam_calls[] = "asyncgen_calls";
const char seam_format_1[] = "tests/durable/store/sqlite/format-1.sql";

static char folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    return place->level ? remove(path) : 0;
}

static void empty_folder(void)
{
    REQUIRE(!*folder || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_folder(void)
{
    empty_folder();
    rmdir(folder);
}

static const char *joined(const char *start, const char *separator, const char *rest)
{
    static char paths[8][2 * PATH_MAX];
    static size_t next;
    char *path = paths[next++ % 8];
    stpcpy(stpcpy(stpcpy(path, start), separator), rest);
    return path;
}

const char *in_folder(const char *name)
{
    if (!*folder) {
        char pattern[PATH_MAX];
        const char *parent = getenv("TMPDIR");
        (void)snprintf(pattern, sizeof pattern, "%s/asyncgen-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(pattern) && realpath(pattern, folder) && atexit(remove_folder) == 0);
    }
    return joined(folder, "/", name);
}

const char *seam_address(void)
{
    static char address[2 * PATH_MAX];
    const char *given = getenv("TEST_STORE");
    if (!*address)
        (void)snprintf(address, sizeof address, "%s", given ? given : in_folder("jobs.db"));
    return address;
}

const char *store_file(const char *suffix)
{
    return joined(seam_address(), "", suffix);
}

void seam_empty(void)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-bell", "-bell-next"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        unlink(store_file(suffixes[i]));
    empty_folder();
}

void *seam_connect(void)
{
    sqlite3 *db;
    REQUIRE(sqlite3_open(seam_address(), &db) == SQLITE_OK);
    seam_run(db, "PRAGMA synchronous = OFF");
    return db;
}

void seam_disconnect(void *connection)
{
    REQUIRE(sqlite3_close(connection) == SQLITE_OK);
}

bool seam_run(void *connection, const char *sql)
{
    return sqlite3_exec(connection, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static void run_with_number(void *connection, const char *start, long long number)
{
    char sql[128];
    (void)snprintf(sql, sizeof sql, "%s %lld", start, number);
    REQUIRE(seam_run(connection, sql));
}

char *seam_describe_schema(void *connection)
{
    static const char query[] =
        "SELECT group_concat(sql, ';') FROM (SELECT sql FROM sqlite_schema ORDER BY name)";
    sqlite3_stmt *row = NULL;
    REQUIRE(sqlite3_prepare_v2(connection, query, -1, &row, NULL) == SQLITE_OK);
    REQUIRE(sqlite3_step(row) == SQLITE_ROW);
    char *text = strdup((const char *)sqlite3_column_text(row, 0));
    sqlite3_finalize(row);
    return text;
}

void seam_set_format(void *connection, unsigned format)
{
    run_with_number(connection, "UPDATE asyncgen_store SET format =", format);
}

void seam_move_schedules(void *connection, int64_t microseconds)
{
    run_with_number(connection, "UPDATE asyncgen_schedules SET fired_until = fired_until +",
                    microseconds);
}

struct stat status_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

const char *selected(const char *sql)
{
    static char text[8192];
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(connection(), sql, -1, &row, NULL);
    (void)snprintf(text, sizeof text, "%s",
                   sqlite3_step(row) == SQLITE_ROW && sqlite3_column_text(row, 0)
                       ? (const char *)sqlite3_column_text(row, 0)
                       : sqlite3_errmsg(connection()));
    sqlite3_finalize(row);
    return text;
}

void check_child(pid_t child)
{
    int status = -1;
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

enum store_status try_adding(struct store *on, unsigned number)
{
    struct new_call call = new_call(number, (struct new_call){0});
    return try_turn(on, &(struct turn){.calls = &call});
}
