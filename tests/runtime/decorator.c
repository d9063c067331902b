/* The decorator, carrying a thread's trace id from whoever makes a call to its body. */
#include "fixture.h"

static _Thread_local struct counted *trace_id;

static void *capture(void)
{
    if (trace_id)
        counted_retain(trace_id);
    return trace_id;
}

static void *enter(void *captured)
{
    struct counted *displaced = trace_id;
    trace_id = captured;
    return displaced;
}

static void leave(void *displaced)
{
    trace_id = displaced;
}

static void release(void *captured)
{
    if (captured)
        counted_release(captured);
}

static const struct async_decorator tracing = {capture, enter, leave, release};

/* 0 is none. A capture that is never released shows as a counted value left alive. */
static void set_id(int id)
{
    release(trace_id);
    trace_id = id ? counted_new(id) : NULL;
}

static int read_id(void *unused)
{
    (void)unused;
    return trace_id ? counted_value(trace_id) : 0;
}

static int read_id_in_a_further_call(void *unused)
{
    return outcome(on_back_async(read_id, unused));
}

static void stage_id(int *result, const int *value, void *unused)
{
    (void)value;
    *result = read_id(unused);
}

TEST(the_decorator_carries_context_to_bodies_and_restores_the_workers)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        use(kind_at(i).config);
        async_set_decorator(&tracing);
        set_id(7);
        CHECK_GIVES(run_async(read_id, NULL), 7);
        CHECK_GIVES(run_async(read_id_in_a_further_call, NULL), 7);
        CHECK_GIVES(run_after(async_micros(100), read_id, NULL), 7);
        async_set_decorator(NULL);
        for (int call = 0; call < 4; call++)
            CHECK_GIVES(run_async(read_id, NULL), 0);
        set_id(0);
    }
}

TEST(a_stage_gets_the_context_of_whoever_attached_it)
{
    async_set_decorator(&tracing);
    ASYNC_FUTURE(int) promise = async_promise(int);
    set_id(1);
    ASYNC_FUTURE(int) in_line = async_then(async_retain(promise), NULL, int, stage_id, NULL);
    set_id(2);
    ASYNC_FUTURE(int)
    pooled = async_then(async_retain(promise), async_executor_find("back"), int, stage_id, NULL);
    set_id(3);
    ASYNC_FUTURE(int) typed = run_then_run(async_retain(promise), read_id, NULL);
    set_id(4);
    CHECK(async_complete(promise, 0));
    CHECK_EQ(read_id(NULL), 4);
    CHECK_GIVES(in_line, 1);
    CHECK_GIVES(pooled, 2);
    CHECK_GIVES(typed, 3);
    CHECK_GIVES(async_then(promise, NULL, int, stage_id, NULL), 4);
    set_id(0);
}

static int read_and_clear_id(void *unused)
{
    int id = read_id(unused);
    trace_id = NULL;
    return id;
}

TEST(the_callers_context_is_restored_after_caller_runs_and_sync)
{
    struct async_config configs[] = {pool_of(1, 1, 0, ASYNC_POLICY_CALLER_RUNS),
                                     async_config_of(ASYNC_TYPE_SYNC)};
    for (size_t i = 0; i < COUNT(configs); i++, reset()) {
        use(configs[i]);
        occupy(configs[i].max_pool_size);
        async_set_decorator(&tracing);
        set_id(7);
        CHECK_GIVES(run_async(read_and_clear_id, NULL), 7);
        CHECK_EQ(read_id(NULL), 7);
        set_id(0);
    }
}

static int note_id(void *unused)
{
    note_direct((char)('0' + read_id(unused)));
    return 0;
}

TEST(each_run_of_a_repeated_call_gets_the_context)
{
    async_set_decorator(&tracing);
    set_id(5);
    async_release(run_every(async_fixed_rate(async_millis(0), async_micros(500)), note_id, NULL));
    set_id(0);
    AWAIT(strlen(notes()) >= 3);
    CHECK_EQ(strncmp(notes(), "555", 3), 0);
}

TEST(a_capture_is_released_when_the_body_never_runs)
{
    async_executor *pool = use(pool_of(1, 1, 2, ASYNC_POLICY_ABORT));
    occupy(1);
    async_set_decorator(&tracing);
    set_id(7);
    ASYNC_FUTURE(int) cancelled = twice_async(1), stopped = twice_async(1);
    CHECK_ENDS(twice_async(1), ASYNC_EREJECTED);
    CHECK_ENDS(twice_then(async_failed(int, EIO, "no input")), EIO);
    CHECK(async_cancel(cancelled));
    CHECK_EQ(async_executor_stop(pool), 1);
    CHECK_ENDS(cancelled, ASYNC_ECANCELLED);
    CHECK_ENDS(stopped, ASYNC_ECANCELLED);
    set_id(0);
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(counted_alive(), 0);
}

TEST(a_call_keeps_the_decorator_that_it_was_made_under)
{
    static const struct async_decorator without_release = {capture, enter, leave, NULL};
    use_one_thread();
    occupy(1);
    set_id(7);
    ASYNC_FUTURE(int) before = run_async(read_id, NULL);
    async_set_decorator(&without_release);
    ASYNC_FUTURE(int) under = run_async(read_id, NULL);
    async_set_decorator(NULL);
    gate_open(&gate);
    CHECK_GIVES(before, 0);
    CHECK_GIVES(under, 7);
    release(trace_id);
    set_id(0);
}
