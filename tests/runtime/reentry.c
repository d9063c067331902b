/* Promise 7: wherever the program's code is called, it can call back into the runtime. */
#include "fixture.h"

#include <stdio.h>

static atomic_int reentries;
static _Thread_local bool inside;

/* Touches whatever might have a lock. */
static void *use_the_runtime(void *unused)
{
    inside = true;
    async_executor *pool = async_executor_find("pool");
    if (pool) {
        struct async_config config = async_executor_config(pool);
        (void)async_executor_configure(pool, &config);
        (void)async_executor_stats(pool);
    }
    ASYNC_FUTURE(int) timer = on_back_after(HOUR, answer, NULL);
    (void)async_cancel(timer);
    (void)outcome(timer);
    (void)outcome(async_timeout(on_back_async(answer, NULL), HOUR));
    FILE *nowhere = fopen("/dev/null", "w");
    if (nowhere && async_dump(nowhere) == 0 && async_write_metrics(nowhere) == 0)
        reentries++;
    if (nowhere)
        (void)fclose(nowhere);
    inside = false;
    return unused;
}

/* From another thread too, which a recursive lock would not let through. */
static void reenter(void *unused)
{
    if (inside)
        return;
    use_the_runtime(unused);
    pthread_join(spawn(use_the_runtime, NULL), NULL);
}

static int reenter_job(void *unused)
{
    reenter(unused);
    return 0;
}

static void check_reentered(int times)
{
    AWAIT(reentries >= 2 * times);
    CHECK_EQ(atomic_exchange(&reentries, 0), 2 * times);
}

TEST(promise7_bodies_can_call_back)
{
    struct async_config configs[] = {async_config_of(ASYNC_TYPE_SYNC),
                                     async_config_of(ASYNC_TYPE_SINGLE),
                                     async_config_of(ASYNC_TYPE_FORK_JOIN)};
    for (size_t i = 0; i < COUNT(configs); i++, reset()) {
        use(configs[i]);
        CHECK_GIVES(run_async(reenter_job, NULL), 0);
        CHECK_GIVES(run_after(async_micros(100), reenter_job, NULL), 0);
        check_reentered(2);
    }
    use(pool_of(1, 1, 0, ASYNC_POLICY_CALLER_RUNS));
    occupy(1);
    CHECK_GIVES(run_async(reenter_job, NULL), 0);
    check_reentered(1);
}

static void reenter_on_failure(int *result, const struct async_error *error, void *unused)
{
    reenter(unused);
    *result = error->code;
}

static ASYNC_FUTURE(int) watched(ASYNC_FUTURE(int) future)
{
    return async_recover(future, NULL, reenter_on_failure, NULL);
}

TEST(promise7_inline_stages_can_call_back_however_their_input_fails)
{
    async_executor *pool = use(pool_of(1, 1, 1, ASYNC_POLICY_DISCARD_OLDEST));
    occupy(1);
    ASYNC_FUTURE(int) discarded = watched(twice_async(1));
    ASYNC_FUTURE(int) stopped = watched(twice_async(1));
    CHECK_GIVES(discarded, ASYNC_EDISCARDED);

    ASYNC_FUTURE(int) timer = twice_after(HOUR, 1);
    ASYNC_FUTURE(int) cancelled = watched(async_retain(timer));
    CHECK(async_cancel(timer));
    async_release(timer);
    CHECK_GIVES(cancelled, ASYNC_ECANCELLED);
    CHECK_GIVES(watched(async_timeout(twice_after(HOUR, 1), async_millis(5))), ASYNC_ETIMEOUT);

    ASYNC_FUTURE(int) stopped_timer = watched(twice_after(HOUR, 1));
    async_executor_stop(pool);
    CHECK_GIVES(stopped, ASYNC_ECANCELLED);
    CHECK_GIVES(stopped_timer, ASYNC_ECANCELLED);

    ASYNC_FUTURE(int) drained = watched(on_back_after(HOUR, answer, NULL));
    gate_open(&gate);
    async_shutdown();
    CHECK_GIVES(drained, ASYNC_ESHUTDOWN);
    check_reentered(6);
}

TEST(promise7_destructors_can_call_back)
{
    static struct last_words words = {reenter_job, NULL};
    async_executor *pool = use(pool_of(1, 1, 1, ASYNC_POLICY_DISCARD_OLDEST));
    occupy(1);
    async_release(ignore_words_async(&words));
    async_release(ignore_words_async(&words));
    check_reentered(1);
    ASYNC_FUTURE(int) timer = ignore_words_after(HOUR, &words);
    CHECK(async_cancel(timer));
    async_release(timer);
    check_reentered(1);
    async_release(ignore_words_after(HOUR, &words));
    async_executor_stop(pool);
    CHECK_ENDS(ignore_words_async(&words), ASYNC_ESHUTDOWN);
    check_reentered(3);
    ASYNC_FUTURE(void *) promise = async_promise(void *);
    CHECK(async_complete_owned(promise, &words, reenter));
    async_release(promise);
    check_reentered(1);
}

static void reenter_from_handler(const struct async_error *error, void *unused)
{
    (void)error;
    reenter(unused);
    async_set_uncaught_handler(reenter_from_handler, unused);
}

TEST(promise7_the_uncaught_handler_can_call_back)
{
    use(pool_of(1, 1, 0, ASYNC_POLICY_ABORT));
    async_set_uncaught_handler(reenter_from_handler, NULL);
    occupy(1);
    tick();
    check_reentered(1);
    async_release(on_front_then_run(async_failed(int, EIO, "unread"), answer, NULL));
    check_reentered(1);
}

static bool reenter_and_run(async_task *task, void *unused)
{
    reenter(unused);
    async_task_run(task);
    return true;
}

static bool reenter_on_rejection(async_executor *executor, async_task *task, void *unused)
{
    (void)executor;
    return reenter_and_run(task, unused);
}

TEST(promise7_hooks_and_rejection_callbacks_can_call_back)
{
    struct async_config config = pool_of(1, 1, 0, ASYNC_POLICY_CALLBACK);
    config.on_thread_start = config.on_thread_stop = reenter;
    config.on_rejection = reenter_on_rejection;
    use(config);
    occupy(1);
    check_reentered(1);
    CHECK_GIVES(twice_async(1), 2);
    check_reentered(1);
    gate_open(&gate);
    CHECK_EQ(async_shutdown(), 0);
    check_reentered(1);
}

TEST(promise7_a_programs_own_executor_can_call_back)
{
    async_executor *own = async_executor_register("pool", reenter_and_run, NULL);
    CHECK_GIVES(async_submit(own, int, give_answer, NULL), 42);
    CHECK_GIVES(async_submit_after(own, async_millis(1), int, give_answer, NULL), 42);
    CHECK_GIVES(async_then(twice_async(1), own, int, add_one, NULL), 3);
    check_reentered(3);
    CHECK_EQ(async_executor_destroy(own), 0);
}

static char outer_call;

static void *reenter_capture(void)
{
    reenter(NULL);
    return inside ? NULL : &outer_call;
}

static void reenter_if_outer(void *captured)
{
    if (captured)
        reenter(NULL);
}

static void *reenter_enter(void *captured)
{
    reenter_if_outer(captured);
    return captured;
}

TEST(promise7_the_decorator_can_call_back)
{
    static const struct async_decorator decorator = {reenter_capture, reenter_enter,
                                                     reenter_if_outer, reenter_if_outer};
    use_one_thread();
    async_set_decorator(&decorator);
    CHECK_GIVES(twice_async(1), 2);
    check_reentered(4);
}

static ssize_t write_and_reenter(void *unused, const char *bytes, size_t size)
{
    (void)bytes;
    if (reentries == 0)
        reenter(unused);
    return (ssize_t)size;
}

TEST(promise7_a_stream_given_to_the_runtime_can_call_back)
{
    use_one_thread();
    occupy(1);
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_and_reenter});
    CU_ASSERT_PTR_NOT_NULL_FATAL(stream);
    CHECK_EQ(setvbuf(stream, NULL, _IONBF, 0), 0);
    CHECK_EQ(async_dump(stream), 0);
    check_reentered(1);
    CHECK_EQ(async_write_metrics(stream), 0);
    check_reentered(1);
    (void)fclose(stream);
}
