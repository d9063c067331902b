/* The program's own threads: a pending pthread_cancel, and per-thread resources. */
#include "scene.h"
#include "workloads.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static atomic_bool came_through;

static void reach_a_cancellation_point(void *unused)
{
    (void)unused;
    pthread_testcancel();
    async_fail(1, "on purpose");
}

static void reach_one_in_a_stage(void *result, const int *value, void *unused)
{
    (void)result, (void)value;
    reach_a_cancellation_point(unused);
}

static void *use_everything_with_a_cancel_pending(void *sink)
{
    REQUIRE(pthread_cancel(pthread_self()) == 0);
    start_every_kind_of_thread();
    use_every_feature();
    async_executor *loop = async_loop_open("loop");
    async_execute(loop, reach_a_cancellation_point, NULL);
    async_execute(create("now", ASYNC_TYPE_SYNC, 0), reach_a_cancellation_point, NULL);
    async_release(async_then(async_completed(int, 1), NULL, void, reach_one_in_a_stage, NULL));
    ASYNC_FUTURE(int) promise = async_promise(int);
    async_release(async_then(async_retain(promise), NULL, void, reach_one_in_a_stage, NULL));
    REQUIRE(async_complete(promise, 1));
    async_release(promise);
    REQUIRE(async_loop_run(loop) == 1 && async_executor_destroy(loop) == 0);
    ASYNC_FUTURE(int) caught = async_signal(SIGUSR1);
    REQUIRE(async_cancel(caught) && outcome(caught) == ASYNC_ECANCELLED);
    async_scope *scope = async_scope_open(async_millis(1));
    REQUIRE(async_cancel_fd() >= 0 && async_sleep(HOUR) != 0);
    (void)async_take(async_scope_close(scope), NULL);
    REQUIRE(async_sleep(async_millis(1)) == 0);
    REQUIRE(async_await_shutdown_request(async_millis(1)) == ASYNC_ETIMEOUT);
    REQUIRE(async_dump(sink) == 0 && async_write_metrics(sink) == 0);
    REQUIRE(async_reload("/dev/null") == 0 && async_reload("/no/such/file") != 0);
    REQUIRE(async_daemon_prepare(ASYNC_FOREVER) == 0 && async_daemon_resume() == 0);
    async_release(twice_after(HOUR, 1));
    pid_t child = fork();
    if (child == 0)
        _exit(outcome(twice_async(21)) == 42 ? 3 : 1);
    REQUIRE(async_shutdown() == 0);
    came_through = true;
    pthread_testcancel();
    return NULL;
}

SCENE(no_function_is_a_cancellation_point)
{
    FILE *sink = fopen("/dev/null", "w");
    void *result;
    int status;
    REQUIRE(sink && setvbuf(sink, NULL, _IONBF, 0) == 0);
    REQUIRE(setenv("ASYNC_TRACE", "/dev/null", 1) == 0 && setenv("ASYNC_TIMING", "1", 1) == 0);
    REQUIRE(pthread_join(spawn(use_everything_with_a_cancel_pending, sink), &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED && came_through);
    REQUIRE(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 3);
    use_every_feature();
}

static atomic_int callbacks;
static ASYNC_FUTURE(int) listener;

static void cancellable(void *unused)
{
    (void)unused;
    pthread_testcancel();
    callbacks++;
}

static void *cancellable_capture(void)
{
    cancellable(NULL);
    return NULL;
}

static void *cancellable_enter(void *captured)
{
    cancellable(NULL);
    return captured;
}

static void *run_callbacks_with_a_cancel_pending(void *unused)
{
    static const struct async_decorator decorator = {cancellable_capture, cancellable_enter,
                                                     cancellable, cancellable};
    REQUIRE(pthread_cancel(pthread_self()) == 0);
    /* The destructors of a result that nobody takes, and of one that comes too late. */
    ASYNC_FUTURE(int *) promise = async_promise(int *);
    static int value;
    REQUIRE(async_complete_owned(promise, &value, cancellable));
    REQUIRE(!async_complete_owned(promise, &value, cancellable));
    async_release(promise);
    REQUIRE(callbacks == 2);

    async_set_decorator(&decorator);
    ASYNC_FUTURE(void) delayed = keep_texts_after(HOUR, strdup("owned"), "cloned");
    REQUIRE(async_cancel(delayed) && async_take(delayed, NULL) == ASYNC_ECANCELLED);
    async_set_decorator(NULL);

    async_cancel(listener);
    outcome(listener);
    came_through = true;
    return unused;
}

static int listen_for_a_cancel(void *gate)
{
    REQUIRE(async_on_cancel(cancellable, NULL) == 0);
    gate_arrive(gate);
    return async_sleep(HOUR);
}

SCENE(no_callback_is_a_cancellation_point)
{
    static struct gate gate = GATE;
    listener = run_async(listen_for_a_cancel, &gate);
    gate_await(&gate, 1);
    pthread_join(spawn(run_callbacks_with_a_cancel_pending, NULL), NULL);
    REQUIRE(came_through);
}

static void *exit_with_a_cancel_pending(void *unused)
{
    async_release(say_after(async_millis(10), "it drained"));
    async_release(twice_after(HOUR, 1));
    REQUIRE(pthread_cancel(pthread_self()) == 0);
    (void)unused;
    exit(3);
}

SCENE(exit_with_a_cancel_pending_drains)
{
    pthread_join(spawn(exit_with_a_cancel_pending, NULL), NULL);
}

static atomic_int open_connections;

/* Its value is the process that opened it. */
static void *open_connection(void *unused)
{
    (void)unused;
    pid_t *owner = malloc(sizeof *owner);
    REQUIRE(owner);
    *owner = getpid();
    open_connections++;
    return owner;
}

static void close_connection(void *owner, void *unused)
{
    (void)unused;
    REQUIRE(*(pid_t *)owner == getpid());
    free(owner);
    open_connections--;
}

static const struct async_resource connection = {"connection", open_connection, close_connection,
                                                 NULL};

static void use_connection(int *result, void *unused)
{
    (void)unused;
    const pid_t *owner = async_resource_get(&connection);
    *result = owner && *owner == getpid();
}

static void use_connections(void)
{
    static const char *const names[] = {"default", "serial", "steal"};
    for (size_t i = 0; i < COUNT(names); i++)
        REQUIRE(outcome(async_submit(async_executor_find(names[i]), int, use_connection, NULL)) ==
                1);
    async_executor *now = create("now", ASYNC_TYPE_SYNC, 0);
    REQUIRE(outcome(async_submit(now, int, use_connection, NULL)) == 1);
    REQUIRE(async_executor_destroy(now) == 0 && open_connections >= 4);
}

static void require_all_closed(void)
{
    REQUIRE(open_connections == 0);
    say_direct("all closed");
}

SCENE(resources_close_before_exit_handlers)
{
    use_connections();
    REQUIRE(atexit(require_all_closed) == 0);
}

static void *call_exit(void *unused)
{
    (void)unused;
    exit(0);
}

SCENE(resources_close_when_another_thread_exits)
{
    resources_close_before_exit_handlers();
    pthread_join(spawn(call_exit, NULL), NULL);
}

SCENE(resources_close_after_pthread_exit)
{
    resources_close_before_exit_handlers();
    pthread_exit(NULL);
}

SCENE(a_child_opens_resources_of_its_own)
{
    resources_close_before_exit_handlers();
    pid_t child = fork();
    if (child == 0)
        open_connections = 0;
    else
        await_success(child);
    use_connections();
}

SCENE(a_prepared_daemon_opens_resources_again)
{
    resources_close_before_exit_handlers();
    REQUIRE(async_daemon_prepare(ASYNC_FOREVER) == 0 && open_connections == 0);
    pid_t child = fork();
    if (child != 0) {
        await_success(child);
        return;
    }
    REQUIRE(async_daemon_resume() == 0);
    use_connections();
}
