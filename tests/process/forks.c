/* fork, with calls in every state. Counts are in shared memory, so a call that ran twice shows. */
#include "scene.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

static atomic_long *shared_count(void)
{
    void *page =
        mmap(NULL, sizeof(atomic_long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED);
    return page;
}

static void use_a_fresh_runtime(void)
{
    static const char *const names[] = {"default", "serial", "steal"};
    for (size_t i = 0; i < COUNT(names); i++) {
        struct async_stats stats = async_executor_stats(async_executor_find(names[i]));
        REQUIRE(stats.threads == 0 && stats.active == 0 && stats.queued == 0);
    }
    atomic_long count = 0;
    long leaves;
    REQUIRE(outcome(twice_then(twice_after(async_micros(1), 1))) == 4);
    REQUIRE(outcome(add_in_turn_async(&count)) == 1);
    REQUIRE(async_take(count_leaves_async(6, &count), &leaves) == 0 && leaves == 64);
    REQUIRE(outcome(async_timeout(async_promise(int), async_micros(1))) == ASYNC_ETIMEOUT);
}

SCENE(fork_with_calls_pending)
{
    static struct gate gate = GATE;
    atomic_long *count = shared_count();
    ASYNC_FUTURE(int) settled = twice_async(21), promise = async_promise(int);
    REQUIRE(async_get(settled, NULL) == 0);
    ASYNC_FUTURE(int) running = hold_async(&gate);
    gate_await(&gate, 1);
    ASYNC_FUTURE(int) distant = add_to_after(HOUR, count);
    ASYNC_FUTURE(int)
    pending[] = {running, add_in_turn_async(count), add_to_then_run(async_retain(running), count),
                 add_to_then_run(async_retain(promise), count),
                 async_timeout(add_in_turn_async(count), HOUR)};
    async_release(add_in_turn_async(count));

    pid_t child = fork();
    if (child == 0) {
        REQUIRE(outcome(settled) == 42);
        REQUIRE(outcome(twice_then(async_retain(running))) == ASYNC_EFORKED);
        REQUIRE(!async_complete(promise, 1));
        async_cancel(distant);
        REQUIRE(outcome(distant) == ASYNC_EFORKED && outcome(promise) == ASYNC_EFORKED);
        for (size_t i = 0; i < COUNT(pending); i++)
            REQUIRE(outcome(pending[i]) == ASYNC_EFORKED);
        use_a_fresh_runtime();
        return; /* to a drain, which must find nothing of the parent's */
    }
    await_success(child);
    REQUIRE(*count == 0 && !async_is_done(distant) && async_cancel(distant));
    REQUIRE(async_complete(promise, 1));
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(pending); i++)
        REQUIRE(outcome(pending[i]) == 1);
    REQUIRE(async_shutdown() == 0 && *count == 5);
}

static int sleep_until_stopped(void *gate)
{
    gate_arrive(gate);
    return async_sleep(HOUR) == ASYNC_ECANCELLED;
}

static void use_a_fresh_scope(void)
{
    async_scope *scope = async_scope_open(async_millis(1));
    async_release(twice_after(HOUR, 1));
    REQUIRE(async_take(async_scope_close(scope), NULL) == ASYNC_ETIMEOUT);
}

/* The child is in no scope, and its calls work whether or not it tries to close the parent's. */
SCENE(fork_inside_a_scope)
{
    static struct gate gate = GATE;
    atomic_long *count = shared_count();
    async_scope *outer = async_scope_open(HOUR), *inner = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) sleeper = run_async(sleep_until_stopped, &gate);
    async_release(add_to_after(HOUR, count));
    gate_await(&gate, 1);

    for (int closes = 0; closes <= 1; closes++) {
        pid_t child = fork();
        if (child == 0) {
            REQUIRE(outcome(sleeper) == ASYNC_EFORKED);
            REQUIRE(async_time_left().ns == ASYNC_FOREVER.ns);
            if (closes) {
                REQUIRE(async_take(async_scope_close(inner), NULL) == ASYNC_EINVAL);
                REQUIRE(async_take(async_scope_close(outer), NULL) == ASYNC_EINVAL);
            }
            use_a_fresh_runtime();
            use_a_fresh_scope();
            return;
        }
        await_success(child);
    }
    async_release(async_scope_close(inner));
    ASYNC_FUTURE(void) closed = async_scope_close(outer);
    REQUIRE(!async_is_done(sleeper) && !async_is_done(closed));
    async_cancel(closed);
    REQUIRE(async_take(closed, NULL) == ASYNC_ECANCELLED);
    REQUIRE(async_is_done(sleeper) && outcome(sleeper) == 1 && *count == 0);
}

/* Nothing that the child does with its copies may disturb what the parent is waiting for. */
SCENE(fork_with_io_pending)
{
    int ends[2];
    atomic_long *count = shared_count();
    REQUIRE(pipe(ends) == 0);
    ASYNC_FUTURE(void) readable = async_readable(ends[0]);
    ASYNC_FUTURE(int) stage = add_to_then_run(async_readable(ends[0]), count);
    ASYNC_FUTURE(int) caught = async_signal(SIGUSR1);

    pid_t child = fork();
    if (child == 0) {
        struct sigaction action;
        REQUIRE(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
        async_cancel(readable);
        REQUIRE(async_take(readable, NULL) == ASYNC_EFORKED);
        REQUIRE(outcome(stage) == ASYNC_EFORKED && outcome(caught) == ASYNC_EFORKED);
        use_a_fresh_runtime();
        REQUIRE(async_take(async_timeout(async_readable(ends[0]), async_millis(1)), NULL) ==
                ASYNC_ETIMEOUT);
        REQUIRE(async_take(async_writable(ends[1]), NULL) == 0);
        caught = async_signal(SIGUSR1);
        REQUIRE(raise(SIGUSR1) == 0 && outcome(caught) == SIGUSR1);
        return;
    }
    await_success(child);
    REQUIRE(!async_is_done(readable) && !async_is_done(caught) && *count == 0);
    REQUIRE(write(ends[1], "x", 1) == 1 && async_take(readable, NULL) == 0);
    REQUIRE(outcome(stage) == 1 && *count == 1);
    REQUIRE(raise(SIGUSR1) == 0 && outcome(caught) == SIGUSR1);
}

static atomic_bool stopping;
static atomic_long submitted;

/* Keeps every lock of the runtime in use. */
static void *keep_busy(void *count)
{
    for (unsigned turn = 0; !stopping; turn++, submitted += 3) {
        ASYNC_FUTURE(int) first = async_timeout(add_to_async(count), HOUR);
        ASYNC_FUTURE(int) second = add_to_after(async_micros(10), count);
        REQUIRE(outcome(add_in_turn_then_run(first, count)) == 1 && outcome(second) == 1);
        atomic_long visits = 0;
        REQUIRE(async_take(count_leaves_async(4, &visits), NULL) == 0);
        if (turn % 16 == 0)
            REQUIRE(async_reload(NULL) == 0);
    }
    return NULL;
}

SCENE(fork_under_load)
{
    atomic_long *count = shared_count();
    pthread_t threads[] = {spawn(keep_busy, count), spawn(keep_busy, count)};
    AWAIT(submitted > 0);
    for (long round = 0; round < scene_number; round++) {
        pid_t child = fork();
        if (child == 0) {
            use_a_fresh_runtime();
            return;
        }
        await_success(child);
    }
    stopping = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    REQUIRE(*count == submitted);
}

static int fork_and_wait(void *gate)
{
    gate_pass(gate);
    pid_t child = fork();
    if (child == 0) {
        use_a_fresh_runtime();
        exit(EXIT_SUCCESS);
    }
    await_success(child);
    return 1;
}

SCENE(fork_in_a_body)
{
    static struct gate gate = GATE;
    atomic_long *count = shared_count();
    ASYNC_FUTURE(int) stage = add_to_then_run(run_in_turn_async(fork_and_wait, &gate), count);
    ASYNC_FUTURE(int) behind = add_in_turn_async(count);
    gate_open(&gate);
    REQUIRE(outcome(stage) == 1 && outcome(behind) == 1 && *count == 2);
}

static void do_nothing(void *result, void *unused)
{
    (void)result, (void)unused;
}

static void fork_in_stage(void *result, const void *value, const struct async_error *error,
                          void *child)
{
    (void)result, (void)value, (void)error;
    *(pid_t *)child = fork();
}

/* The child returns into the middle of the stop, and must still be able to drain. */
SCENE(fork_in_a_stage_of_a_stopped_call)
{
    for (int delayed = 0; delayed <= 1; delayed++) {
        pid_t child = -1;
        async_executor *loop = async_loop_open("stopped");
        ASYNC_FUTURE(void)
        call = async_submit_after(loop, async_seconds(delayed ? 3600 : 0), void, do_nothing, NULL);
        async_release(async_handle(call, NULL, void, fork_in_stage, &child));
        async_executor_stop(loop);
        if (child == 0)
            _exit(async_shutdown() == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
        await_success(child);
        REQUIRE(async_executor_destroy(loop) == 0);
    }
}

static void *open_anything(void *context)
{
    return context;
}

enum {
    LOCKING_CALLS = 7
};

/* Each of these takes a lock that the whole process shares, and that no ordinary call takes. */
static void make_locking_call(int which)
{
    static const struct async_resource resource = {.open = open_anything, .context = &stopping};
    if (which == 0)
        REQUIRE(async_cancel_fd() >= 0);
    else if (which == 1)
        async_set_decorator(NULL);
    else if (which == 2)
        async_set_uncaught_handler(NULL, NULL);
    else if (which == 3)
        REQUIRE(async_resource_get(&resource) != NULL);
    else if (which == 4)
        async_release(async_scope_close(async_scope_open(ASYNC_FOREVER)));
    else if (which == 5)
        REQUIRE(async_sleep(async_micros(0)) == 0);
    else
        REQUIRE(async_executor_find("default") != NULL);
}

static void *repeat_locking_call(void *which)
{
    for (; !stopping; submitted = 1)
        make_locking_call(*(int *)which);
    return NULL;
}

/* The thread that held a lock at the fork is not in the child, so the child must not wait for it.
 */
SCENE(fork_while_a_lock_is_held)
{
    for (int which = 0; which < LOCKING_CALLS; which++) {
        stopping = false;
        submitted = 0;
        pthread_t thread = spawn(repeat_locking_call, &which);
        AWAIT(submitted > 0);
        for (long round = 0; round < scene_number; round++) {
            pid_t child = fork();
            if (child == 0) {
                alarm(20);
                make_locking_call(which);
                _exit(EXIT_SUCCESS);
            }
            await_success(child);
        }
        stopping = true;
        pthread_join(thread, NULL);
    }
}
