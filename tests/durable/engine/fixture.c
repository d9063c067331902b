#include "fixture.h"

#include "capture.h"
#include "engine/thread.h"
#include "wrap.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    PATH_SIZE = 512
};

atomic_int bodies_run;
static char folder[PATH_SIZE / 2], store_path[PATH_SIZE], settings_path[PATH_SIZE];
static sqlite3 *db;
static const char *lease = "";
static struct engine *_Atomic engine_of_jobs, *_Atomic engine_of_more;
static pthread_mutex_t said_lock = PTHREAD_MUTEX_INITIALIZER;
static char said[16384];

int value_of(int n)
{
    return 3 * n + 1;
}

static int usual_body(int n)
{
    bodies_run++;
    return value_of(n);
}

void write_settings(const char *jobs, const char *more)
{
    char draft[PATH_SIZE];
    (void)snprintf(draft, sizeof draft, "%s/draft-%d", folder, gettid());
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(dprintf(file, "[jobs]\nstore = %s\n%s%s\n[more]\nstore = %s\n%s%s\n", store_path, lease,
                    jobs, store_path, lease, more) > 0);
    REQUIRE(close(file) == 0 && rename(draft, settings_path) == 0);
}

static void create_store(void)
{
    struct async_reason reason;
    struct store *store =
        async__sqlite_store.make(store_path, (struct store_options){.may_create = true}, &reason);
    struct turn turn = {.executor = "jobs", .keep_results = STORE_NEVER};
    capture_stderr();
    REQUIRE(store && store->kind->begin(store, &reason) == STORE_OK);
    REQUIRE(store->kind->turn(store, &turn, &reason) == STORE_OK);
    free(captured_stderr());
    store->kind->free(store);
}

void prepare(const char *jobs, const char *more)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/asyncgen-engine-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder));
    (void)snprintf(store_path, sizeof store_path, "%s/jobs.db", folder);
    (void)snprintf(settings_path, sizeof settings_path, "%s/async.ini", folder);
    create_store();
    write_settings(jobs, more);
    setenv("ASYNC_SETTINGS", settings_path, 1);
    set_body(usual_body);
    bodies_run = 0;
    said[0] = '\0';
    uncaught_catch();
}

void start(const char *jobs, const char *more)
{
    prepare(jobs, more);
    REQUIRE(async_init() == 0);
}

void start_still(const char *jobs, const char *more)
{
    lease = "lease = 1d\n";
    faulty_stop_ticks(true);
    start(jobs, more);
    /* It checks the stores again, which takes each engine another turn. */
    while (!faulty_is_still("jobs") || !faulty_is_still("more"))
        REQUIRE(async_init() == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static bool has_thread(struct engine *engine)
{
    if (!engine)
        return false;
    engine_lock(engine);
    bool has_one = async__engine_thread_is_running(engine);
    engine_unlock(engine);
    return has_one;
}

void finish(void)
{
    faulty_hook(NULL);
    async_shutdown();
    /* A request during the shutdown may have left a thread, which still has this store. */
    AWAIT(!has_thread(engine_of_jobs) && !has_thread(engine_of_more));
    faulty_stop_ticks(false);
    lease = "";
    REQUIRE(sqlite3_close(db) == SQLITE_OK);
    db = NULL;
    REQUIRE(!folder[0] || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
    folder[0] = '\0';
}

long long sql(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!db) {
        REQUIRE(sqlite3_open(store_path, &db) == SQLITE_OK);
        sqlite3_busy_timeout(db, INT_MAX);
        sqlite3_wal_autocheckpoint(db, 0);
    }
    sqlite3_stmt *statement;
    REQUIRE(sqlite3_prepare_v2(db, text, -1, &statement, NULL) == SQLITE_OK);
    long long value =
        sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    REQUIRE(sqlite3_finalize(statement) == SQLITE_OK);
    return value;
}

void insert_call(const char *executor, const char *function, int n, int crashes)
{
    sql("INSERT INTO asyncgen_calls (executor, function, arguments, state, crashes)"
        " VALUES ('%s', '%s', '{\"n\":%d}', 'ready', %d)",
        executor, function, n, crashes);
}

long long calls_in_state(const char *state)
{
    return sql("SELECT count(*) FROM asyncgen_calls WHERE state = '%s'", state);
}

void ring_bell(void)
{
    char bell[PATH_SIZE + 8];
    (void)snprintf(bell, sizeof bell, "%s-bell", store_path);
    REQUIRE(utimensat(AT_FDCWD, bell, NULL, 0) == 0);
}

struct engine *jobs_engine(void)
{
    return engine_of_jobs;
}

WRAP(struct engine *, async__engine_new, async_executor *executor)
{
    struct engine *engine = real_async__engine_new(executor);
    if (strcmp(async_executor_name(executor), "jobs") == 0)
        engine_of_jobs = engine;
    else
        engine_of_more = engine;
    return engine;
}

ASYNC_PRINTF(2, 3)
void record_saying(const struct engine *engine, const char *format,
                   ...) __asm__("__wrap_async__engine_say");

void record_saying(const struct engine *engine, const char *format, ...)
{
    (void)engine;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&said_lock);
    size_t length = strlen(said);
    (void)vsnprintf(said + length, sizeof said - length, format, arguments);
    pthread_mutex_unlock(&said_lock);
    va_end(arguments);
}

unsigned times_said(const char *part)
{
    unsigned times = 0;
    pthread_mutex_lock(&said_lock);
    for (const char *at = said; (at = strstr(at, part)); at++)
        times++;
    pthread_mutex_unlock(&said_lock);
    return times;
}

__attribute__((constructor)) static void set_up(void)
{
    harness_after_each(finish);
}
