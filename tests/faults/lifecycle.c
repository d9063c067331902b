/* Starting, reloading, observing and shutting down. */
#include "scratch.h"
#include "trial.h"

#include <asyncgen/stub.h>

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static unsigned core_size(const char *name)
{
    async_executor *executor = executor_named(name);
    return executor ? async_executor_config(executor).core_pool_size : 0;
}

COLD_SCENARIO(start_reload_and_restart)
{
    struct scratch first = scratch_file("[extra]\ncore-pool-size = 1\nprestart = true\n");
    struct scratch second = scratch_file("[extra]\ncore-pool-size = 2\n[more]\ntype = sync\n");
    setenv("ASYNC_SETTINGS", first.path, 1);
    setenv("ASYNC_EXTRA_KEEP_ALIVE", "1s", 1);
    if (WORKED(async_init())) {
        /* A reload is all or nothing. */
        bool reloaded = WORKED(async_reload(second.path));
        REQUIRE(reloaded || last_error_is_shortage());
        REQUIRE(core_size("extra") == (reloaded ? 2 : 1));
        REQUIRE((async_executor_find("more") != NULL) == reloaded);
    } else {
        REQUIRE(last_error_is_shortage());
    }
    ASYNC_FUTURE(int) pending = twice_then(twice_async(1));
    ASYNC_FUTURE(int) distant = twice_after(async_seconds(3600), 1);
    REQUIRE(async_shutdown() == 0);
    REQUIRE(async_is_done(pending) && async_is_done(distant));
    GIVES(pending, 4);
    FAILS_WITH(distant, ASYNC_ESHUTDOWN);
    GIVES(twice_async(21), 42);
    unlink(first.path);
    unlink(second.path);
    unsetenv("ASYNC_SETTINGS");
    unsetenv("ASYNC_EXTRA_KEEP_ALIVE");
}

/* A library that is loaded late, with settings that conflict with the program's. */
COLD_SCENARIO(bad_and_conflicting_settings)
{
    static const char *const text[] = {
        "[wide]\ntype = sync\n[rival]\n[function unused]\nmax-retries = 1\n", NULL};
    static struct async_module rival = {
        .abi = ASYNC_STUB_ABI, .settings_name = "rival.ini", .settings = text};
    setenv("ASYNC_WIDE_CORE_POOL_SIZE", "many", 1);
    int code = async_init();
    REQUIRE(code == ASYNC_ESETTINGS || is_shortage(code));
    GIVES(twice_async(21), 42);
    async_stub_register(&rival);
    GIVES(add_async(1, 2), 3);
    inject_end();
    GIVES(consume_async(token_new()), 1);
    REQUIRE(async_executor_find("rival"));
}

static bool run_at_once(async_task *task, void *unused)
{
    (void)unused;
    async_task_run(task);
    return true;
}

COLD_SCENARIO(external_executors)
{
    async_executor *own = async_executor_register("own", run_at_once, NULL);
    REQUIRE(own || last_error_is_shortage());
    GIVES(async_submit_after(own, async_micros(1), int, give_answer, NULL), 42);
    REQUIRE(async_executor_destroy(own) == 0);

    async_executor *loop = async_loop_open("loop");
    REQUIRE(loop || last_error_is_shortage());
    if (!loop)
        return;
    ASYNC_FUTURE(int) stage = async_then(twice_async(1), loop, int, add_one, NULL);
    while (!async_is_done(stage))
        if (poll(&(struct pollfd){async_loop_fd(loop), POLLIN, 0}, 1, 1) == 1)
            async_loop_run(loop);
    GIVES(stage, 3);
    REQUIRE(async_executor_destroy(loop) == 0);
}

static void *capture(void)
{
    return token_new();
}

static void *enter(void *captured)
{
    return captured;
}

static void leave(void *displaced)
{
    REQUIRE(displaced);
}

COLD_SCENARIO(observing)
{
    static const struct async_decorator decorator = {capture, enter, leave, token_release};
    struct scratch trace = scratch_file("");
    FILE *out = tmpfile();
    REQUIRE(out);
    setenv("ASYNC_TRACE", trace.path, 1);
    async_set_timing(true);
    async_set_decorator(&decorator);
    GIVES(twice_then(twice_async(1)), 4);
    /* Nothing is written unless all of it is. */
    bool written = WORKED(async_write_metrics(out));
    REQUIRE(written == (ftell(out) > 0));
    WORKED(async_dump(out));
    REQUIRE(async_shutdown() == 0);

    inject_end();
    char *text = read_file(trace.path);
    REQUIRE(text[0] ? strstr(text, "\n]}\n") != NULL : injected() > 0);
    free(text);
    unsetenv("ASYNC_TRACE");
    unlink(trace.path);
    (void)fclose(out);
}

/* Origins need memory for their table, and map files to find the names of functions. */
COLD_SCENARIO(origins)
{
    setenv("ASYNC_ORIGINS", "1", 1);
    GIVES(twice_then(twice_async(1)), 4);
    unsetenv("ASYNC_ORIGINS");
}

/* More executors than the registry's first table of names has buckets. */
SCENARIO(many_executors)
{
    struct async_config config = async_config_of(ASYNC_TYPE_SYNC);
    async_executor *executors[70];
    for (size_t i = 0; i < COUNT(executors); i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "many%zu", i);
        inject_pause(i < 50);
        executors[i] = async_executor_create(name, &config);
        REQUIRE(executors[i] || last_error_is_shortage());
    }
    for (size_t i = 0; i < COUNT(executors); i++) {
        if (executors[i])
            REQUIRE(async_executor_find(async_executor_name(executors[i])) == executors[i]);
        REQUIRE(async_executor_destroy(executors[i]) == 0);
    }
}

static void *open_token(void *unused)
{
    (void)unused;
    return token_new();
}

static void close_token(void *token, void *unused)
{
    (void)unused;
    token_release(token);
}

static void use_resources(int *result, void *unused)
{
    static const struct async_resource first = {"one token", open_token, close_token, NULL},
                                       second = {"another", open_token, close_token, NULL};
    if (async_resource_get(&first) && async_resource_get(&second))
        give_answer(result, unused);
}

/* The trial ends by checking that every token has been released. */
SCENARIO(per_thread_resources)
{
    for (int i = 0; i < 2; i++)
        GIVES(async_submit(executor_named("serial"), int, use_resources, NULL), 42);
}

static void await_success(pid_t child)
{
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(a_fork_with_calls_pending)
{
    ASYNC_FUTURE(int) distant = twice_after(async_seconds(3600), 1);
    pid_t child = fork();
    if (child == 0) {
        FAILS_WITH(distant, ASYNC_EFORKED);
        _exit(0);
    }
    await_success(child);
    async_cancel(distant);
    FAILS_WITH(distant, ASYNC_ECANCELLED);
}

static ASYNC_FUTURE(int) last_call;

static void check_last_call(void)
{
    _exit(!async_is_done(last_call));
}

/* This program is linked without the flags that wrap exit, so the drain is an exit handler. */
COLD_SCENARIO(the_drain_at_exit)
{
    pid_t child = fork();
    if (child == 0) {
        inject_pause(true);
        REQUIRE(atexit(check_last_call) == 0);
        last_call = twice_after(async_millis(1), 1);
        inject_pause(false);
        exit(EXIT_FAILURE);
    }
    await_success(child);
}
