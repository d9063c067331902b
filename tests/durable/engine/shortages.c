/*
 * Fails the Nth allocation and the Nth thread start, for every N, each in a process of its own.
 * What was accepted must still run, once, and nothing may leak, hang or spin.
 */
#include "fixture.h"

#include "../../faults/inject.h"
#include "engine/request.h"
#include "engine/thread.h"
#include "scratch.h"

#include <stdlib.h>
#include <sys/wait.h>

enum {
    CALLS = 4,
    FOREIGN = CALLS, /* the call that is in the store from the start */
    MOST_TURNS = 200,
    AT_ONCE = 6,    /* trials, which mostly wait for the disk */
    NOT_REACHED = 9 /* a trial's exit status, if it made fewer requests than N */
};

/* Present under LeakSanitizer. Returns whether anything has leaked. */
extern int check_for_leaks(void) __asm__("__lsan_do_recoverable_leak_check") __attribute__((weak));

static atomic_int runs_of[CALLS + 1];

static int count_run(int n)
{
    runs_of[n]++;
    return value_of(n);
}

/* The store reports its own lack of memory as ASYNC_ESTORE, or as a commit in doubt. */
static bool is_shortage(int code)
{
    return injected() && (code == ASYNC_ENOMEM || code == ASYNC_ENOTHREAD || code == ASYNC_ESTORE ||
                          code == ASYNC_EINDOUBT);
}

static void submit_all(ASYNC_FUTURE(int) calls[CALLS], bool is_accepted[CALLS])
{
    calls[0] = keyed_async(0, 1);
    is_accepted[0] = !async_error_of(calls[0]);
    async_batch *batch = async_batch_open();
    calls[1] = single_async(1);
    calls[2] = other_async(2);
    int code = async_batch_close(batch);
    REQUIRE(!code || is_shortage(code));
    is_accepted[1] = is_accepted[2] = !code;
    calls[3] = is_accepted[0] ? async_find_call(keyed, async_id_of(calls[0])) : NULL;
    is_accepted[3] = false;
}

/* A call may be dead only if it ran, and there was then no memory to encode its result. */
static void check_store(const bool is_accepted[CALLS])
{
    AWAIT(!sql("SELECT count(*) FROM asyncgen_calls WHERE state NOT IN ('succeeded', 'dead')"));
    REQUIRE(!sql("SELECT count(*) FROM asyncgen_calls WHERE crashes OR code != %d", ASYNC_ENOMEM));
    for (int n = 0; n <= CALLS; n++) {
        long long rows =
            sql("SELECT count(*) FROM asyncgen_calls WHERE json_extract(arguments, '$.n') = %d", n);
        REQUIRE(runs_of[n] == rows && rows <= 1);
        REQUIRE(rows || (n != FOREIGN && !is_accepted[n]));
    }
}

static _Noreturn void run_trial(struct fault fault)
{
    const char *watchdog = getenv("TEST_WATCHDOG");
    alarm(watchdog ? (unsigned)strtoul(watchdog, NULL, 10) : 120);
    inject_prepare();
    prepare("max-retries = 0", "max-retries = 0");
    set_body(count_run);
    insert_call("jobs", "plain", FOREIGN, 0);
    unsigned turns = faulty_count(STEP_BEGIN);
    int64_t began = now_ns();
    /* The start of the runtime is tested in tests/faults, so that is done with no workers. */
    write_settings("max-retries = 0\npool-size = 0", "max-retries = 0");
    REQUIRE(async_init() == 0);
    write_settings("max-retries = 0", "max-retries = 0");
    REQUIRE(fault.resource == THREADS || async_reload(NULL) == 0);
    inject_begin(fault);
    if (fault.resource == THREADS) {
        REQUIRE(async_shutdown() == 0);
        int code = async_init();
        REQUIRE(!code || is_shortage(code));
    }

    ASYNC_FUTURE(int) calls[CALLS];
    bool is_accepted[CALLS];
    submit_all(calls, is_accepted);
    for (int n = 0; n < CALLS; n++)
        AWAIT(!calls[n] || async_is_done(calls[n]) || (fault.persistent && injected()));
    inject_end();
    REQUIRE(async_init() == 0);
    for (int n = 0; n < CALLS; n++) {
        int value = 0, code = calls[n] ? async_take(calls[n], &value) : ASYNC_ENOMEM;
        REQUIRE(code ? is_shortage(code) : value == value_of(n % 3));
    }
    check_store(is_accepted);
    REQUIRE(faulty_count(STEP_BEGIN) - turns < MOST_TURNS + (now_ns() - began) / 10000000);
    finish();
    REQUIRE(unjoined_threads() == 0);
    REQUIRE(!check_for_leaks || !check_for_leaks());
    _exit(injected() ? 0 : NOT_REACHED);
}

struct trial {
    struct fault fault;
    pid_t process;
    FILE *log; /* it is shown only if the trial fails */
};

static struct trial begin_trial(struct fault fault)
{
    FILE *log = tmpfile();
    REQUIRE(log && fflush(NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(dup2(fileno(log), STDERR_FILENO) >= 0);
        run_trial(fault);
    }
    REQUIRE(child > 0);
    return (struct trial){fault, child, log};
}

/* Returns whether it met its fault, and passed. */
static bool end_trial(struct trial trial)
{
    int status = -1;
    REQUIRE(waitpid(trial.process, &status, 0) == trial.process);
    char *text = read_stream(trial.log);
    check(status == 0 || (WIFEXITED(status) && WEXITSTATUS(status) == NOT_REACHED), __FILE__,
          __LINE__, "request %u failed %s, and the status was %#x: %s", trial.fault.nth,
          trial.fault.persistent ? "for good" : "once", (unsigned)status, text);
    free(text);
    (void)fclose(trial.log);
    return status == 0;
}

static void try_every_fault(enum resource resource, bool persistent)
{
    unsigned begun = 0, passed = 0;
    while (passed == begun) {
        struct trial trials[AT_ONCE];
        for (size_t i = 0; i < AT_ONCE; i++)
            trials[i] = begin_trial((struct fault){resource, ++begun, persistent});
        for (size_t i = 0; i < AT_ONCE; i++)
            passed += end_trial(trials[i]);
    }
    CHECK(passed > 2);
}

TEST(any_one_allocation_may_fail)
{
    try_every_fault(MEMORY, false);
}

TEST(memory_may_run_out_at_any_allocation)
{
    try_every_fault(MEMORY, true);
}

static void cancel_without_memory(void)
{
    inject_prepare();
    start("pool-size = 0\nblock-timeout = 1d", "pool-size = 0");
    ASYNC_FUTURE(int) call = single_async(1);
    inject_begin((struct fault){MEMORY, 1, true});
    REQUIRE(!async_cancel(call));
    inject_end();
    REQUIRE(uncaught_await(0).code == ASYNC_ENOMEM && calls_in_state("ready") == 1);
    REQUIRE(async_cancel(call));
    async_release(call);
    finish();
}

static void check_in_child(void (*scenario)(void))
{
    REQUIRE(fflush(NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        scenario();
        _exit(0);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQ(status, 0);
}

TEST(a_cancel_that_has_no_memory_can_be_made_again)
{
    check_in_child(cancel_without_memory);
}

static bool engine_has_request(void)
{
    engine_lock(jobs_engine());
    bool has_one = async__requests_are_waiting(jobs_engine(), ACCESS_WRITE);
    engine_unlock(jobs_engine());
    return has_one;
}

static atomic_bool is_in_stage;

static void cancel_second(int *answer, const struct async_error *error, void *context)
{
    (void)error;
    ASYNC_FUTURE(int) *call = context;
    REQUIRE(async__is_engine_thread());
    is_in_stage = true;
    AWAIT(engine_has_request());
    *answer = async_cancel(*call);
}

/* With no thread to take it, the stage runs on the engine's, which the first cancel waits for. */
static void cancel_twice_without_threads(void)
{
    inject_prepare();
    start("pool-size = 0\nblock-timeout = 1d", "pool-size = 0");
    inject_begin((struct fault){THREADS, 1, true});
    ASYNC_FUTURE(int) call = plain_async(1);
    ASYNC_FUTURE(int) stage = async_recover(plain_async(2), NULL, cancel_second, &call);
    sql("DELETE FROM asyncgen_calls WHERE json_extract(arguments, '$.n') = 2");
    ring_bell();
    AWAIT(is_in_stage);
    REQUIRE(async_cancel(call));
    int second_answer = -1;
    REQUIRE(async_take(stage, &second_answer) == 0 && !second_answer);
    REQUIRE(async_take(call, NULL) == ASYNC_ECANCELLED);
    inject_end();
    finish();
}

TEST(a_stage_on_the_engines_thread_does_not_wait_for_another_threads_cancel)
{
    check_in_child(cancel_twice_without_threads);
}

TEST(any_thread_may_fail_to_start)
{
    try_every_fault(THREADS, false);
    try_every_fault(THREADS, true);
}
