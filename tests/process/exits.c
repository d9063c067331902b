/* Every way for a process to end. */
#include "scene.h"
#include "workloads.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct gate gate = GATE;

SCENE(exit_in_a_body)
{
    quit(&gate, 3);
    say("a queued call ran");
    say("a queued call ran");
    gate_open(&gate);
    wait_for_the_end();
}

static void exit_with_3(void *unused)
{
    (void)unused;
    exit(3);
}

static void exit_in_stage(void *result, const int *value, void *context)
{
    (void)result;
    (void)value;
    exit_with_3(context);
}

SCENE(exit_in_an_inline_stage)
{
    async_release(async_then(twice_async(1), NULL, void, exit_in_stage, NULL));
    wait_for_the_end();
}

static void exit_on_error(const struct async_error *error, void *context)
{
    (void)error;
    exit_with_3(context);
}

static bool exit_on_task(async_task *task, void *context)
{
    (void)task;
    exit_with_3(context);
    return false;
}

static bool exit_on_rejection(async_executor *executor, async_task *task, void *context)
{
    (void)executor;
    return exit_on_task(task, context);
}

static void fail_now(void *unused)
{
    (void)unused;
    stumble_direct();
}

SCENE(exit_in_the_handler_on_a_worker)
{
    async_set_uncaught_handler(exit_on_error, NULL);
    stumble();
    wait_for_the_end();
}

SCENE(exit_in_the_handler_on_the_caller)
{
    async_set_uncaught_handler(exit_on_error, NULL);
    async_execute(create("now", ASYNC_TYPE_SYNC, 0), fail_now, NULL);
}

SCENE(exit_in_the_handler_on_a_loop)
{
    async_set_uncaught_handler(exit_on_error, NULL);
    async_executor *loop = async_loop_open("loop");
    async_execute(loop, fail_now, NULL);
    async_loop_run(loop);
}

SCENE(exit_in_the_handler_during_a_shutdown)
{
    async_set_uncaught_handler(exit_on_error, NULL);
    async_release(twice_after(HOUR, 1));
    async_shutdown();
}

SCENE(exit_in_the_handler_during_an_exit)
{
    async_set_uncaught_handler(exit_on_error, NULL);
    async_release(twice_after(HOUR, 1));
}

SCENE(exit_in_a_program_s_executor)
{
    async_execute(async_executor_register("own", exit_on_task, NULL), fail_now, NULL);
}

static void pass_gate(void *unused)
{
    (void)unused;
    gate_pass(&gate);
}

SCENE(exit_in_a_rejection_callback)
{
    struct async_config config = async_config_of(ASYNC_TYPE_CACHED);
    config.max_pool_size = 1;
    config.rejection_policy[0] = ASYNC_POLICY_CALLBACK;
    config.on_rejection = exit_on_rejection;
    async_executor *pool = async_executor_create("pool", &config);
    async_execute(pool, pass_gate, NULL);
    async_execute(pool, pass_gate, NULL);
}

static void own_a_fuse(int **result, void *unused)
{
    static int fuse;
    (void)unused;
    *result = &fuse;
    async_own_result(exit_with_3);
    async_fail(1, "so the result is destroyed");
}

SCENE(exit_in_a_destructor)
{
    async_release(async_submit(create("now", ASYNC_TYPE_SYNC, 0), int *, own_a_fuse, NULL));
}

/* Returns once another thread's calls are refused. */
static void *await_drain(void *unused)
{
    AWAIT(outcome(twice_async(1)) == ASYNC_ESHUTDOWN);
    return unused;
}

static void *open_gate_during_drain(void *unused)
{
    await_drain(NULL);
    gate_open(&gate);
    return unused;
}

SCENE(exit_in_a_body_during_an_exit)
{
    quit(&gate, 3);
    spawn(open_gate_during_drain, NULL);
}

static atomic_bool first_in_progress;

static int exit_or_check_order(void *exits)
{
    if (exits)
        exit(3);
    REQUIRE(!first_in_progress);
    return 0;
}

static void call_serial_late(void)
{
    ASYNC_FUTURE(int) late = run_in_turn_then_run(async_done(), exit_or_check_order, NULL);
    REQUIRE(!async_is_done(late));
}

/* Nothing was drained, so the executor's thread is still at work and its order still holds. */
SCENE(calls_after_an_exit_in_a_body_keep_their_order)
{
    REQUIRE(atexit(call_serial_late) == 0);
    first_in_progress = true;
    async_release(hold_async(&gate));
    gate_await(&gate, 1);
    outcome(run_async(exit_or_check_order, &gate));
}

static int shut_down(void *unused)
{
    (void)unused;
    return async_shutdown();
}

SCENE(shutdown_in_a_body)
{
    REQUIRE(outcome(run_async(shut_down, NULL)) == ASYNC_EDEADLOCK);
    REQUIRE(outcome(run_in_turn_async(shut_down, NULL)) == ASYNC_EDEADLOCK);
    REQUIRE(outcome(twice_async(21)) == 42);
}

static int say_more(void *unused)
{
    (void)unused;
    say("second");
    return 0;
}

static void say_last(void)
{
    say("third");
}

SCENE(exit_drains)
{
    REQUIRE(atexit(say_last) == 0);
    async_release(hold_async(&gate));
    say("first");
    async_release(run_in_turn_async(say_more, NULL));
    spawn(open_gate_during_drain, NULL);
}

static void call_late(void)
{
    static atomic_long visits;
    long leaves;
    REQUIRE(async_take(count_leaves_async(4, &visits), &leaves) == 0 && leaves == 16);
    REQUIRE(outcome(twice_then(twice_async(1))) == 4);
    use_every_feature();
    say("a late call");
}

/* Each of these is for a program that has used the runtime if the NUMBER is 1, and otherwise has
 * not. */
SCENE(calls_from_an_exit_handler)
{
    REQUIRE(atexit(call_late) == 0);
    if (scene_number)
        use_every_feature();
}

static bool destructor_calls;

__attribute__((destructor)) static void call_from_destructor(void)
{
    if (destructor_calls)
        call_late();
}

SCENE(calls_from_a_destructor_function)
{
    destructor_calls = true;
    if (scene_number)
        use_every_feature();
}

SCENE(exit_with_distant_timers)
{
    async_release(say_after(HOUR, "a distant call ran"));
    async_release(say_every(async_fixed_rate(HOUR, HOUR), "a distant call ran"));
    async_release(twice_every(async_fixed_rate(async_millis(0), async_millis(1)), 1));
    ASYNC_FUTURE(int) never = async_promise(int);
    async_release(async_timeout(async_retain(never), HOUR));
}

static void count_shutdown(void *result, const void *value, const struct async_error *error,
                           void *unused)
{
    static atomic_int count;
    (void)result, (void)value, (void)unused;
    REQUIRE(error && error->code == ASYNC_ESHUTDOWN);
    if (++count == 2)
        say_direct("both were shut down");
}

static void forbid_report(const struct async_error *error, void *unused)
{
    (void)unused;
    REQUIRE(!error);
}

/* Nothing is ever written to the pipe, and the signal never comes. */
static void leave_io_pending(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    async_set_uncaught_handler(forbid_report, NULL);
    async_release(async_readable(ends[0]));
    async_release(async_signal(SIGUSR2));
    async_release(async_handle(async_readable(ends[0]), NULL, void, count_shutdown, NULL));
    async_release(
        async_handle(async_ignore(async_signal(SIGUSR1)), NULL, void, count_shutdown, NULL));
}

SCENE(exit_with_io_pending)
{
    leave_io_pending();
}

SCENE(exit_in_a_body_with_io_pending)
{
    leave_io_pending();
    gate_open(&gate);
    quit(&gate, 3);
    wait_for_the_end();
}

/* The drain waits neither for the scope to be closed nor for its deadline. */
SCENE(exit_inside_a_scope)
{
    REQUIRE(async_scope_open(HOUR));
    async_release(hold_async(&gate));
    say("a member was drained");
    async_release(async_signal(SIGUSR1));
    spawn(open_gate_during_drain, NULL);
}

/* Goes on until stderr, which it reads, has named it. */
static int await_notice(void *pipe_end)
{
    static char text[4096];
    size_t used = 0;
    while (!strstr(text, "run_in_turn")) {
        ssize_t got = read(*(int *)pipe_end, text + used, sizeof text - 1 - used);
        REQUIRE(got > 0);
        used += (size_t)got;
    }
    say_direct(text);
    return 0;
}

SCENE(slow_exit)
{
    static int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    async_release(run_in_turn_async(await_notice, &ends[0]));
}

static pthread_t main_thread;

static int outlive_main(void *unused)
{
    (void)unused;
    REQUIRE(pthread_join(main_thread, NULL) == 0);
    async_release(say_after(async_millis(50), "after main"));
    return 0;
}

SCENE(pthread_exit_with_idle_threads)
{
    atomic_long visits = 0;
    REQUIRE(outcome(twice_after(async_millis(1), 21)) == 42);
    REQUIRE(outcome(async_timeout(async_promise(int), async_millis(1))) == ASYNC_ETIMEOUT);
    REQUIRE(async_take(count_leaves_async(10, &visits), NULL) == 0);
    say("after main");
    pthread_exit(NULL);
}

SCENE(pthread_exit_with_work_to_do)
{
    main_thread = pthread_self();
    async_release(run_async(outlive_main, NULL));
    pthread_exit(NULL);
}

/* The process ends only if the thread that watches descriptors does. */
SCENE(pthread_exit_after_io)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    ASYNC_FUTURE(void) readable = async_readable(ends[0]);
    ASYNC_FUTURE(int) caught = async_signal(SIGUSR1), cancelled = async_signal(SIGUSR2);
    REQUIRE(write(ends[1], "x", 1) == 1 && async_take(readable, NULL) == 0);
    REQUIRE(raise(SIGUSR1) == 0 && outcome(caught) == SIGUSR1);
    REQUIRE(async_cancel(cancelled) && outcome(cancelled) == ASYNC_ECANCELLED);
    say("after main");
    pthread_exit(NULL);
}

static void *write_after_main(void *pipe_end)
{
    REQUIRE(pthread_join(main_thread, NULL) == 0 && write(*(int *)pipe_end, "x", 1) == 1);
    return NULL;
}

SCENE(pthread_exit_with_io_pending)
{
    static int ends[2];
    REQUIRE(pipe(ends) == 0);
    main_thread = pthread_self();
    async_release(say_then_run(async_readable(ends[0]), "after main"));
    pthread_detach(spawn(write_after_main, &ends[1]));
    pthread_exit(NULL);
}

static void *use_runtime_after_main(void *unused)
{
    outlive_main(NULL);
    return unused;
}

SCENE(pthread_exit_before_first_use)
{
    main_thread = pthread_self();
    pthread_detach(spawn(use_runtime_after_main, NULL));
    pthread_exit(NULL);
}
