#include "trial.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    TRIAL_SECONDS = 120,
    MAX_THREADS = 2,
    MAX_QUEUE = 64
};

/* Present under LeakSanitizer. Returns whether anything has leaked. */
extern int check_for_leaks(void) __asm__("__lsan_do_recoverable_leak_check") __attribute__((weak));

static enum resource short_of;
static atomic_size_t unread;

bool is_shortage(int code)
{
    /* A thread needs memory too. */
    return injected() && (code == ASYNC_ENOTHREAD || (code == ASYNC_ENOMEM && short_of == MEMORY));
}

bool last_error_is_shortage(void)
{
    return injected() && strstr(async_last_error(), "memory");
}

static _Noreturn void wrong_code(int code, const char *message, const char *file, int line)
{
    (void)dprintf(STDOUT_FILENO, "unexpected outcome %d: %s\n", code, message);
    unmet(file, line, "the right outcome, or a shortage");
}

bool worked(int code, const char *file, int line)
{
    if (code && !is_shortage(code))
        wrong_code(code, async_strerror(code), file, line);
    return code == 0;
}

bool ends(ASYNC_FUTURE(int) future, int code, int value, const char *file, int line)
{
    int actual = 0, outcome = async_get(future, &actual);
    const char *message = async_error_message(future);
    if (outcome != code && !is_shortage(outcome))
        wrong_code(outcome, message, file, line);
    if (is_shortage(outcome) && async_is_done(future) &&
        !strstr(message, outcome == ASYNC_ENOMEM ? "memory" : "thread"))
        wrong_code(outcome, message, file, line);
    if (!outcome && actual != value)
        unmet(file, line, "the right value");
    async_release(future);
    return outcome == code;
}

async_executor *executor_named(const char *name)
{
    async_executor *executor = async_executor_find(name);
    REQUIRE(executor || last_error_is_shortage());
    return executor;
}

static void count_unread(const struct async_error *error, void *unused)
{
    (void)unused;
    /* A stage that could not be made leaves its input unread. */
    if (!is_shortage(error->code) && !(error->code == EDOM && injected()))
        wrong_code(error->code, error->message, __FILE__, __LINE__);
    unread++;
}

size_t unread_failures(void)
{
    return unread;
}

/* It must still hold as many running and queued calls as its settings say, and no more. */
static void check_every_slot(const char *name)
{
    async_executor *executor = async_executor_find(name);
    REQUIRE(executor && async_executor_await_idle(executor, ASYNC_FOREVER) == 0);
    struct async_config config = async_executor_config(executor);
    config.rejection_policy[0] = ASYNC_POLICY_ABORT;
    config.rejection_policy[1] = ASYNC_POLICY_END;
    REQUIRE(async_executor_configure(executor, &config) == 0);
    REQUIRE(async_executor_await_idle(executor, ASYNC_FOREVER) == 0);

    struct gate gate = GATE;
    ASYNC_FUTURE(int) calls[MAX_THREADS + MAX_QUEUE];
    bool bounded = config.queue_capacity != ASYNC_UNBOUNDED;
    size_t slots = config.max_pool_size + (bounded ? config.queue_capacity : 1);
    REQUIRE(slots <= COUNT(calls));
    for (size_t i = 0; i < slots; i++) {
        calls[i] = async_submit(executor, int, pass_gate, &gate);
        REQUIRE(!async_is_done(calls[i]));
        if (i < config.max_pool_size)
            gate_await(&gate, i + 1);
    }
    /* A call that was cancelled as it fell due is counted out before the timer thread has queued
     * it. */
    AWAIT(async_executor_stats(executor).queued == slots - config.max_pool_size);
    if (bounded)
        REQUIRE(FAILS_WITH(async_submit(executor, int, give_answer, NULL), ASYNC_EREJECTED));
    gate_open(&gate);
    for (size_t i = 0; i < slots; i++)
        REQUIRE(GIVES(calls[i], 42));
}

static void check_recovery(void)
{
    static const char *const names[] = {"default", "wide",   "tight", "serial",
                                        "each",    "cached", "steal"};
    for (size_t i = 0; i < COUNT(names); i++)
        check_every_slot(names[i]);
    REQUIRE(GIVES(twice_then(twice_after(async_micros(1), 1)), 4));
    REQUIRE(FAILS_WITH(async_timeout(async_promise(int), async_micros(1)), ASYNC_ETIMEOUT));
    REQUIRE(async_shutdown() == 0);
    REQUIRE(tokens_alive() == 0);
    REQUIRE(unjoined_threads() == 0);
}

static _Noreturn void run_trial(struct scenario scenario, struct fault fault, unsigned seconds)
{
    alarm(seconds);
    short_of = fault.resource;
    async_set_uncaught_handler(count_unread, NULL);
    REQUIRE(scenario.cold || async_init() == 0);
    inject_begin(fault);
    scenario.play();
    inject_end();
    check_recovery();
    REQUIRE(!check_for_leaks || !check_for_leaks());
    _exit(0);
}

/* What the runtime printed is shown only if the trial fails. */
static bool passes(struct scenario scenario, struct fault fault)
{
    const char *watchdog = getenv("TEST_WATCHDOG");
    unsigned seconds = watchdog ? (unsigned)strtoul(watchdog, NULL, 10) : TRIAL_SECONDS;
    FILE *log = tmpfile();
    REQUIRE(log && fflush(NULL) == 0);
    inject_reset();
    alarm(2 * seconds);
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(dup2(fileno(log), STDOUT_FILENO) >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
        run_trial(scenario, fault, seconds);
    }
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    if (status) {
        printf("\n%s %u failed %s; the trial ended with status %#x\n",
               fault.resource == MEMORY ? "allocation" : "thread start", fault.nth,
               fault.persistent ? "for good" : "once", (unsigned)status);
        rewind(log);
        for (int byte; (byte = getc(log)) != EOF;)
            putchar(byte);
    }
    (void)fclose(log);
    return status == 0;
}

static unsigned trials;

void try_every_fault(struct scenario scenario)
{
    for (unsigned kind = 0; kind < 4; kind++) {
        struct fault fault = {kind / 2 ? THREADS : MEMORY, 0, kind % 2};
        bool passed;
        do {
            fault.nth++;
            trials++;
            passed = passes(scenario, fault);
        } while (passed && injected());
        CU_ASSERT(passed);
        CU_ASSERT(!passed || fault.nth > 1 || fault.resource == THREADS);
    }
}

/* Each of the two builds checks that it tests what it is meant to. */
static void check_pooling(void)
{
    CU_ASSERT_EQUAL(task_pool_was_used(), !strstr(program_invocation_short_name, "unpooled"));
}

static void summarise(void)
{
    const char *path = getenv("FAULT_SITES");
    FILE *out = path ? fopen(path, "ae") : NULL;
    if (out) {
        write_failed_sites(out);
        (void)fclose(out);
    }
    printf("%u trials, %s leak checks\n", trials, check_for_leaks ? "with" : "without");
}

__attribute__((constructor)) static void set_up(void)
{
    inject_prepare();
    harness_after_each(check_pooling);
    REQUIRE(atexit(summarise) == 0);
}
