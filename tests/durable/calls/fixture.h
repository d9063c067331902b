/*
 * Each test has an empty store and a clean board. It must use up the failures that reach the
 * uncaught-error handler, and end the processes that it starts. For the test's own thread.
 */
#ifndef TESTS_DURABLE_FIXTURE_H
#define TESTS_DURABLE_FIXTURE_H

#include "board.h"
#include "calls.async.h"
#include "check.h"
#include "database.h"
#include "harness.h"
#include "latch.h"
#include "uncaught.h"

#include <errno.h>
#include <string.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define HOUR async_seconds(3600)

/* Settings. Further keys for "jobs" may follow each. */
#define WORKERS(count) "[jobs]\npool-size = " #count "\n"
/* It claims no call ahead. Such a call may be given back, and be overtaken meanwhile. */
#define ONE_BY_ONE WORKERS(1) "max-crashes = 1\n"

/* Starts or restarts this process's runtime, with these run-time settings. */
void start(const char *settings);
/* The same, with no workers. */
void start_producer(void);
/* async_shutdown, and then a wait for the stores' threads, which that may have given up on. */
int shut_down(void);
async_executor *jobs(void);
/* The store of both durable executors, and a folder for other files. */
const char *store_address(void);
const char *scratch_path(const char *name);

struct id {
    char text[ASYNC_ID_SIZE];
};
/* The id of the future's call. The second also releases the future. */
#define ID_OF(future) copy_id(async_id_of(future))
#define RELEASED(future) release_for_id(async_ignore(future))
struct id copy_id(const char *id);
struct id release_for_id(ASYNC_FUTURE(void) future);

enum async_call_state state_of(struct id id);
struct async_store_stats stored(void);
/* How many calls the store has, in any state. */
long rows(void);
void await_idle(void);
/* Makes every lease run out now. A short `lease` could also run out under a live worker. */
void end_leases(void);
void set_format(unsigned format);
/* Waits for the next failure that reaches the uncaught-error handler. */
struct uncaught next_uncaught(void);

/* Starts a program from programs/, with those run-time settings. `role` is its argument. */
pid_t launch(const char *program, const char *role, const char *settings);
/* Launches a peer that calls async_serve, and waits until it is serving. */
pid_t launch_worker(const char *settings);
/* Waits for a process. Returns its exit status, or minus the signal that killed it. */
int await_exit(pid_t process);
/* Sends SIGTERM, and checks that it exits with 0. */
void stop_worker(pid_t process);
/* Runs a command, found in PATH, with its output discarded. Returns as await_exit. */
#define RUN(...) run_command((const char *[]){__VA_ARGS__, NULL})
int run_command(const char *const *arguments);
/* Runs SQL in the sqlite3 shell or in psql. */
int run_shell(const char *format, ...) ASYNC_PRINTF(1, 2);
/* Runs a subcommand of asyncgen-jobs on one call. */
int run_jobs(const char *subcommand, struct id id);

#endif
