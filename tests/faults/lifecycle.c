/* Starting, reloading, observing and shutting down. */
#include "scratch.h"
#include "trial.h"

#include <asyncgen/stub.h>

#include <poll.h>
#include <stdlib.h>
#include <string.h>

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
    static const char *const text[] = {"[wide]\ntype = sync\n[rival]\n", NULL};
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
