/* Becoming a daemon, with and without async_daemon_prepare, and the forks that must say nothing. */
#include "scene.h"
#include "workloads.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    WATCHDOG_SECONDS = 250
};

static atomic_int reports;
static struct latch reported = LATCH(1);

static void count_report(const struct async_error *error, void *unused)
{
    (void)unused;
    REQUIRE(error->code == ASYNC_EFORKED && ++reports == 1);
    (void)dprintf(STDOUT_FILENO, "%s\n", error->message);
    latch_count_down(&reported);
}

static void forbid_report(const struct async_error *error, void *unused)
{
    (void)unused;
    (void)dprintf(STDOUT_FILENO, "%s\n", error->message);
    REQUIRE(!error);
}

/* Returns in a child. This process stays, to require that all of its descendants succeed. */
static void supervise(void)
{
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    pid_t child = fork();
    if (child == 0)
        return;
    int status;
    while (wait(&status) > 0)
        REQUIRE(status == 0);
    REQUIRE(child > 0 && errno == ECHILD);
    _exit(0);
}

static void fork_and_end_parent(void (*end)(int status))
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child)
        end(0);
}

enum way {
    WITH_DAEMON,
    WITH_TWO_FORKS,
    WITH_PARENTS_THAT_CALL_EXIT
};

/* The NUMBER is the way. */
static void detach(void)
{
    if (scene_number == WITH_DAEMON) {
        REQUIRE(daemon(1, 1) == 0);
    } else {
        void (*end)(int status) = scene_number == WITH_TWO_FORKS ? _exit : exit;
        fork_and_end_parent(end);
        REQUIRE(setsid() > 0);
        fork_and_end_parent(end);
    }
    alarm(WATCHDOG_SECONDS); /* the script's watchdog cannot reach a daemon */
}

static void await_end_of(pid_t process)
{
    AWAIT(kill(process, 0) != 0);
}

static void detach_with_a_repeated_call(void)
{
    supervise();
    pid_t first = getpid();
    async_set_uncaught_handler(count_report, NULL);
    async_release(twice_every(async_fixed_rate(HOUR, HOUR), 1));
    detach();
    await_end_of(first);
}

SCENE(a_daemon_reports_lost_calls_when_it_calls)
{
    detach_with_a_repeated_call();
    /* Where the second parent calls exit, it may be the one that reports. */
    REQUIRE(outcome(twice_async(21)) == 42);
    REQUIRE(reports == 1 || scene_number == WITH_PARENTS_THAT_CALL_EXIT);
    use_every_feature();
}

SCENE(a_daemon_reports_lost_calls_when_it_exits)
{
    detach_with_a_repeated_call();
}

/* The parent stays until its child is ready, as many daemons' parents do. */
SCENE(a_daemon_reports_lost_calls_when_its_parent_ends_later)
{
    int ready[2];
    char byte;
    supervise();
    async_set_uncaught_handler(count_report, NULL);
    async_release(twice_after(HOUR, 1));
    REQUIRE(pipe(ready) == 0);
    if (fork() != 0)
        _exit(read(ready[0], &byte, 1) != 1);
    alarm(WATCHDOG_SECONDS);
    REQUIRE(setsid() > 0 && outcome(twice_async(21)) == 42 && reports == 0);
    REQUIRE(write(ready[1], "x", 1) == 1);
    latch_wait(&reported);
}

SCENE(a_daemon_that_lost_nothing_says_nothing)
{
    supervise();
    pid_t first = getpid();
    async_set_uncaught_handler(forbid_report, NULL);
    REQUIRE(outcome(twice_after(async_millis(1), 21)) == 42);
    AWAIT(async_executor_stats(async_executor_find("default")).delayed == 0);
    detach();
    await_end_of(first);
    use_every_feature();
}

SCENE(ordinary_children_say_nothing)
{
    static struct gate gate = GATE;
    supervise();
    pid_t parent = getpid(), child;
    async_set_uncaught_handler(forbid_report, NULL);
    async_release(hold_async(&gate));
    async_release(twice_every(async_fixed_rate(HOUR, HOUR), 1));
    for (int kind = 0; kind < 8; kind++) {
        if ((child = fork()) == 0) {
            REQUIRE(!(kind & 1) || setsid() > 0);
            if (kind & 2)
                use_every_feature();
            execlp(kind & 4 ? "true" : "/no/such/program", "true", (char *)NULL);
            exit(0);
        }
        await_success(child);
    }
    /* This one outlives a parent that drains. */
    if (fork() == 0) {
        await_end_of(parent);
        use_every_feature();
    } else {
        gate_open(&gate);
    }
}

static void arrive(void *gate)
{
    gate_arrive(gate);
}

SCENE(a_prepared_daemon_keeps_everything)
{
    static struct gate runs = GATE, loop_runs = GATE;
    static atomic_long count;
    int ends[2];
    supervise();
    async_set_uncaught_handler(forbid_report, NULL);
    use_every_feature();
    REQUIRE(pipe(ends) == 0);
    async_executor *loop = async_loop_open("kept");
    async_execute(loop, arrive, &loop_runs);
    async_schedule often = async_fixed_rate(async_millis(0), async_millis(1));
    ASYNC_FUTURE(void) repeated = async_repeat(NULL, often, arrive, &runs);
    ASYNC_FUTURE(int) promise = async_promise(int), caught = async_signal(SIGUSR1);
    ASYNC_FUTURE(int) stage = twice_then(async_timeout(async_retain(promise), HOUR));
    ASYNC_FUTURE(int) expiring = async_timeout(async_promise(int), async_millis(50));
    ASYNC_FUTURE(int) delayed = twice_after(async_millis(50), 21);
    async_scope *scope = async_scope_open(HOUR);
    async_release(add_to_then_run(async_readable(ends[0]), &count));
    for (int i = 0; i < 100; i++)
        async_release(add_in_turn_async(&count));

    REQUIRE(async_daemon_prepare(ASYNC_FOREVER) == 0 && count == 100);
    size_t runs_before = gate_arrivals(&runs);
    detach();
    REQUIRE(async_daemon_resume() == 0);

    gate_await(&runs, runs_before + 2);
    REQUIRE(write(ends[1], "x", 1) == 1);
    REQUIRE(async_take(async_scope_close(scope), NULL) == 0 && count == 101);
    REQUIRE(async_complete(promise, 2) && outcome(stage) == 4);
    REQUIRE(kill(getpid(), SIGUSR1) == 0 && outcome(caught) == SIGUSR1);
    REQUIRE(outcome(expiring) == ASYNC_ETIMEOUT && outcome(delayed) == 42);
    REQUIRE(async_loop_run(loop) == 1 && !async_is_done(repeated));
    start_every_kind_of_thread();
    use_every_feature();
    say("the daemon drained");
}

SCENE(a_daemon_may_prepare_before_first_use)
{
    supervise();
    REQUIRE(async_daemon_prepare(ASYNC_FOREVER) == 0);
    detach();
    REQUIRE(async_daemon_resume() == 0);
    start_every_kind_of_thread();
    say("the daemon drained");
}

SCENE(a_prepare_that_times_out_changes_nothing)
{
    static struct gate gate = GATE, runs = GATE;
    async_set_uncaught_handler(forbid_report, NULL);
    async_schedule often = async_fixed_rate(async_millis(0), async_millis(1));
    async_release(async_repeat(NULL, often, arrive, &runs));
    async_release(hold_async(&gate));
    REQUIRE(async_daemon_prepare(async_millis(1)) == ASYNC_ETIMEOUT);
    REQUIRE(async_daemon_resume() == ASYNC_EINVAL);
    gate_await(&runs, gate_arrivals(&runs) + 2);
    use_every_feature();
    gate_open(&gate);
    /* As when daemon(3) fails, the same process may resume, and may do it all again. */
    for (int round = 0; round < 20; round++) {
        REQUIRE(async_daemon_prepare(ASYNC_FOREVER) == 0);
        REQUIRE(outcome(twice_async(1)) == ASYNC_ESHUTDOWN && async_daemon_resume() == 0);
        gate_await(&runs, gate_arrivals(&runs) + 1);
        use_every_feature();
    }
}
