/*
 * A libuv loop that sends blocking reads to a pool and gets typed results back on its own thread.
 * Nothing here waits for a future, so a slow file holds up neither the others nor the timer.
 */
#include "lines.async.h"

#include <err.h>
#include <stdio.h>
#include <uv.h>

enum {
    TICK_MS = 200
};

/* Only the loop's thread touches this. */
struct program {
    async_executor *executor;
    uv_poll_t calls;
    uv_timer_t ticker;
    int pending;
    bool failed;
};

static void require(int status)
{
    if (status < 0)
        errx(1, "libuv: %s", uv_strerror(status));
}

static void on_calls(uv_poll_t *calls, int status, int events)
{
    (void)events;
    require(status);
    struct program *program = calls->data;
    async_loop_run(program->executor);
}

static void on_tick(uv_timer_t *ticker)
{
    const struct program *program = ticker->data;
    printf("waiting for %d\n", program->pending);
}

static void file_done(struct program *program, const struct async_error *error)
{
    if (error) {
        warnx("%s: %s", error->message, async_strerror(error->code));
        program->failed = true;
    }
    if (--program->pending == 0) { /* with no handle left, uv_run returns */
        uv_close((uv_handle_t *)&program->calls, NULL);
        uv_close((uv_handle_t *)&program->ticker, NULL);
    }
}

static void on_outcome(void *result, const void *value, const struct async_error *error,
                       void *program)
{
    (void)result, (void)value;
    file_done(program, error);
}

static void start_file(struct program *program, const char *path)
{
    ASYNC_FUTURE(void) shown = show_lines_then(count_lines_async(path), path);
    ASYNC_FUTURE(void) done = async_handle(shown, program->executor, void, on_outcome, program);
    if (async_error_of(done)) /* there was no memory for the stage, so it will never run */
        file_done(program, async_error_of(done));
    async_release(done);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: loop FILE...");
    setvbuf(stdout, NULL, _IOLBF, 0);

    struct program program = {.executor = async_loop_open("loop"), .pending = argc - 1};
    if (!program.executor)
        errx(1, "%s", async_last_error());

    uv_loop_t loop;
    require(uv_loop_init(&loop));
    require(uv_poll_init(&loop, &program.calls, async_loop_fd(program.executor)));
    require(uv_timer_init(&loop, &program.ticker));
    program.calls.data = program.ticker.data = &program;
    require(uv_poll_start(&program.calls, UV_READABLE, on_calls));
    require(uv_timer_start(&program.ticker, on_tick, TICK_MS, TICK_MS));

    for (int i = 1; i < argc; i++)
        start_file(&program, argv[i]);
    uv_run(&loop, UV_RUN_DEFAULT);

    async_loop_close(program.executor); /* only now that libuv has let go of the descriptor */
    require(uv_loop_close(&loop));
    return program.failed;
}
