#include "fixture.h"

#include "require.h"
#include "scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

static char folder[256];
static char *address;
static size_t uncaught_read;
static pid_t suite;

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *store_address(void)
{
    if (!address) {
        address = database_new_store(folder);
        setenv("ASYNC_JOBS_STORE", address, 1);
        setenv("ASYNC_MAIL_STORE", address, 1);
    }
    return address;
}

static bool is_store_thread(const char *name_path)
{
    char name[16] = "";
    int file = open(name_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_one = read(file, name, sizeof name - 1) > 0 && strcmp(name, "async-store\n") == 0;
    close(file);
    return is_one;
}

static bool has_store_thread(void)
{
    glob_t threads;
    bool has_one = false;
    REQUIRE(glob("/proc/self/task/*/comm", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        has_one |= is_store_thread(threads.gl_pathv[i]);
    globfree(&threads);
    return has_one;
}

int shut_down(void)
{
    int code = async_shutdown();
    AWAIT(!has_store_thread());
    return code;
}

void start(const char *settings)
{
    shut_down();
    store_address();
    if (restart_with(settings) != 0)
        unmet(__FILE__, __LINE__, async_last_error());
}

void start_producer(void)
{
    start(WORKERS(0));
}

async_executor *jobs(void)
{
    return async_executor_find("jobs");
}

struct id copy_id(const char *id)
{
    struct id copy;
    CHECK(id && strlen(id) == ASYNC_ID_SIZE - 1);
    (void)snprintf(copy.text, sizeof copy.text, "%s", id ? id : "");
    return copy;
}

struct id release_for_id(ASYNC_FUTURE(void) future)
{
    struct id id = ID_OF(future);
    async_release(future);
    return id;
}

enum async_call_state state_of(struct id id)
{
    enum async_call_state state;
    CHECK_EQ(async_call_state_of(jobs(), id.text, &state), 0);
    return state;
}

struct async_store_stats stored(void)
{
    struct async_store_stats stats;
    CHECK_EQ(async_executor_store_stats(jobs(), &stats), 0);
    return stats;
}

long rows(void)
{
    struct database *database = database_open(store_address());
    long count = database_run(database, "SELECT count(*) FROM %s", calls_table());
    database_close(database);
    return count;
}

void await_idle(void)
{
    CHECK_EQ(async_executor_await_idle(jobs(), ASYNC_FOREVER), 0);
}

static void change_store(const char *statement)
{
    struct database *database = database_open(store_address());
    database_run(database, "%s", statement);
    database_close(database);
}

void end_leases(void)
{
    change_store(is_postgresql() ? "UPDATE asyncgen.calls SET lease = '-infinity'"
                                 : "UPDATE asyncgen_calls SET lease = 0 WHERE state = 'running'");
}

void set_format(unsigned format)
{
    char statement[64];
    (void)snprintf(statement, sizeof statement, "UPDATE asyncgen%cstore SET format = %u",
                   is_postgresql() ? '.' : '_', format);
    change_store(statement);
}

struct uncaught next_uncaught(void)
{
    return uncaught_await(uncaught_read++);
}

static pid_t spawn(const char *const *arguments, bool is_quiet)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (is_quiet)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t process;
    REQUIRE(arguments[0]);
    REQUIRE(posix_spawnp(&process, arguments[0], &actions, NULL, (char *const *)arguments,
                         environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return process;
}

pid_t launch(const char *program, const char *role, const char *settings)
{
    static unsigned launches;
    char self[PATH_MAX] = "", path[PATH_MAX], name[32], variable[PATH_MAX + 32];
    REQUIRE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    (void)snprintf(path, sizeof path, "%s/%s", dirname(self), program);
    (void)snprintf(name, sizeof name, "%u.ini", ++launches);
    (void)snprintf(variable, sizeof variable, "ASYNC_SETTINGS=%s", scratch_path(name));
    FILE *file = fopen(scratch_path(name), "we");
    REQUIRE(file && fputs(settings, file) >= 0 && fclose(file) == 0);
    store_address();
    /* If the suite is killed, so are the processes that it has started. */
    return spawn((const char *[]){"setpriv", "--pdeathsig=KILL", "env", variable, path, role, NULL},
                 false);
}

pid_t launch_worker(const char *settings)
{
    int before = board->ready;
    pid_t process = launch("peer", "serve", settings);
    AWAIT(board->ready > before);
    return process;
}

int await_exit(pid_t process)
{
    int status;
    REQUIRE(waitpid(process, &status, 0) == process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void stop_worker(pid_t process)
{
    kill(process, SIGTERM);
    CHECK_EQ(await_exit(process), 0);
}

int run_command(const char *const *arguments)
{
    return await_exit(spawn(arguments, true));
}

int run_shell(const char *format, ...)
{
    char sql[1024], psql[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sql, sizeof sql, format, arguments);
    va_end(arguments);
    if (!is_postgresql())
        return RUN("sqlite3", "-init", "/dev/null", "-batch", "-bail", "-cmd", ".timeout 60000",
                   store_address(), sql);
    (void)snprintf(psql, sizeof psql, "%s/psql", getenv("POSTGRESQL_BIN"));
    return RUN(psql, "-Xq", "-v", "ON_ERROR_STOP=1", "-c", sql, store_address());
}

int run_jobs(const char *subcommand, struct id id)
{
    return RUN(getenv("ASYNCGEN_JOBS"), subcommand, "--store", store_address(), id.text);
}

static void restore_bodies(void)
{
    async_replace(step, NULL);
    async_replace(keyed_step, NULL);
    async_replace(leap, NULL);
    async_replace(keyed_leap, NULL);
    async_replace(step_once, NULL);
    async_replace(post, NULL);
    async_replace(plain_step, NULL);
    async_replace(steal_step, NULL);
}

static void clean_up(void)
{
    label_clear();
    board->is_open = true;
    CHECK_EQ(shut_down(), 0);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0);
    while (uncaught_read < uncaught_count())
        CHECK_TEXT(next_uncaught().message, "no uncaught failure");
    uncaught_catch();
    uncaught_read = 0;
    restore_bodies();
    memset(board, 0, sizeof *board);
    free(address);
    address = NULL;
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    if (getpid() == suite)
        nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

__attribute__((constructor)) static void set_up(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/asyncgen-XXXXXX", parent ? parent : "/tmp");
    suite = getpid();
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    setenv("TEST_BOARD", scratch_path("board"), 1);
    board_map();
    uncaught_catch();
    harness_after_each(clean_up);
}
