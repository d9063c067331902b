/* Executors used directly: found, made in code, supplied by the program, and given callbacks. */
#include "fixture.h"

static void give_place(struct place *result, void *unused)
{
    (void)unused;
    *result = where_direct();
}

TEST(executors_are_found_by_name)
{
    async_executor *mail = async_executor_find("mail");
    CU_ASSERT_PTR_NOT_NULL_FATAL(mail);
    CHECK_TEXT(async_executor_name(mail), "mail");
    CHECK(async_executor_find("nowhere") == NULL);
    CHECK_CONTAINS(async_last_error(), "nowhere");
    async_shutdown();
    CHECK_TEXT(place_of(async_submit(mail, struct place, give_place, NULL)).executor, "mail");
    CHECK(async_executor_find("mail") == mail);
}

TEST(an_executor_made_in_code_has_its_name_until_it_is_destroyed)
{
    struct async_config config = pool_of(1, 2, 3, ASYNC_POLICY_ABORT);
    for (int round = 0; round < 2; round++) {
        async_executor *made = async_executor_create("made", &config);
        CU_ASSERT_PTR_NOT_NULL_FATAL(made);
        CHECK(async_executor_find("made") == made);
        CHECK_EQ(async_executor_config(made).queue_capacity, 3);
        CHECK(async_executor_create("made", &config) == NULL);
        CHECK_CONTAINS(async_last_error(), "made");
        CHECK_TEXT(place_of(async_submit(made, struct place, give_place, NULL)).thread, "made-1");
        async_execute(made, tick_once, NULL);
        CHECK_EQ(async_executor_destroy(made), 0);
        CHECK_EQ(ticks(), round + 1);
        CHECK(async_executor_find("made") == NULL);
    }
    CHECK(async_executor_create("mail", &config) == NULL);
}

TEST(jdk_impossible_sizes_are_refused_with_the_cause)
{
    struct async_config none = pool_of(0, 0, 1, ASYNC_POLICY_ABORT);
    CHECK(async_executor_create("bad", &none) == NULL);
    CHECK_CONTAINS(async_last_error(), "max-pool-size");
    struct async_config inverted = pool_of(3, 2, 1, ASYNC_POLICY_ABORT);
    CHECK(async_executor_create("bad", &inverted) == NULL);
    CHECK_CONTAINS(async_last_error(), "core-pool-size");
    CHECK(async_executor_find("bad") == NULL);
}

static int destroy_own_executor(void *unused)
{
    (void)unused;
    return async_executor_destroy(async_current_executor());
}

TEST(destroy_refuses_what_it_must_not_end)
{
    CHECK_EQ(async_executor_destroy(NULL), 0);
    CHECK_EQ(async_executor_destroy(async_executor_find("mail")), ASYNC_EINVAL);
    async_executor *pool = use_one_thread();
    CHECK_EQ(async_executor_destroy(pool), ASYNC_EINVAL);
    CHECK_CONTAINS(async_last_error(), "default");
    occupy(1);
    ASYNC_FUTURE(int) from_inside = run_async(destroy_own_executor, NULL);
    async_set_default_executor(NULL);
    gate_open(&gate);
    CHECK_GIVES(from_inside, ASYNC_EDEADLOCK);
    CHECK_GIVES(async_submit(pool, int, give_answer, NULL), 42);
}

TEST(promise1_a_stage_for_a_destroyed_executor_fails_when_it_fires)
{
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    async_executor *brief = async_executor_create("brief", &config);
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = async_then(async_retain(promise), brief, int, add_one, NULL);
    CHECK_EQ(async_executor_destroy(brief), 0);
    CHECK(async_complete(promise, 1));
    async_release(promise);
    CHECK_ENDS(stage, ASYNC_ESHUTDOWN);
}

TEST(futures_outlive_their_executor)
{
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    async_executor *brief = async_executor_create("brief", &config);
    ASYNC_FUTURE(int) future = async_submit(brief, int, give_answer, NULL);
    CHECK_EQ(async_executor_destroy(brief), 0);
    CHECK(!async_cancel(future));
    CHECK_GIVES(async_then(future, NULL, int, add_one, NULL), 43);
}

TEST(spring_the_default_executor_can_be_replaced_and_restored)
{
    CHECK_TEXT(place_of(where_async()).executor, "default");
    use_one_thread();
    CHECK_TEXT(place_of(where_async()).executor, "pool");
    CHECK_TEXT(place_of(async_submit(NULL, struct place, give_place, NULL)).executor, "pool");
    CHECK_TEXT(place_of(where_mail_async()).executor, "mail");
    async_set_default_executor(NULL);
    CHECK_TEXT(place_of(where_async()).executor, "default");
}

static void fail_callback(void *unused)
{
    (void)unused;
    async_fail(EIO, "from a callback");
}

static void tick_for_void(void *nothing, void *unused)
{
    (void)nothing;
    tick_once(unused);
}

TEST(callbacks_run_with_or_without_a_future)
{
    async_execute(NULL, tick_once, NULL);
    CHECK_ENDS(async_submit(NULL, void, tick_for_void, NULL), 0);
    CHECK_GIVES(async_submit(async_executor_find("back"), int, give_answer, NULL), 42);
    async_shutdown();
    CHECK_EQ(ticks(), 2);
}

TEST(promise3_an_executed_callbacks_failure_is_reported)
{
    async_execute(NULL, fail_callback, NULL);
    CHECK_UNCAUGHT(1);
    CHECK_TEXT(uncaught_await(0).message, "from a callback");
}

/* Doubles a number above zero, fails with the negation of one below, and at zero awaits a cancel.
 */
static void double_or_fail(int *result, void *number)
{
    int value = *(int *)number;
    if (value < 0)
        async_fail(-value, "negative");
    *result = value ? 2 * value : await_cancel_direct(0);
    tick_direct();
}

TEST(invoke_all_waits_for_every_call_and_keeps_their_order)
{
    use(pool_of(2, 2, 1, ASYNC_POLICY_BLOCK));
    int numbers[50], results[50] = {0};
    void *contexts[50];
    for (int i = 0; i < 50; i++) {
        numbers[i] = i + 1;
        contexts[i] = &numbers[i];
    }
    CHECK_EQ(async_invoke_all(NULL, int, double_or_fail, contexts, 50, results), 0);
    for (int i = 0; i < 50; i++)
        CHECK_EQ(results[i], 2 * numbers[i]);
    numbers[3] = -EIO;
    CHECK_EQ(async_invoke_all(NULL, int, double_or_fail, contexts, 50, results), EIO);
    CHECK_EQ(ticks(), 100);
    CHECK_EQ(async_invoke_all(NULL, void, tick_for_void, contexts, 5, NULL), 0);
    CHECK_EQ(async_invoke_all(NULL, int, double_or_fail, contexts, 0, results), 0);
    CHECK_EQ(ticks(), 105);
}

TEST(invoke_any_gives_the_first_success_and_cancels_the_rest)
{
    static int numbers[] = {0, 21, 0};
    void *contexts[] = {&numbers[0], &numbers[1], &numbers[2]};
    int result = 0;
    CHECK_EQ(async_invoke_any(NULL, int, double_or_fail, contexts, 3, &result), 0);
    CHECK_EQ(result, 42);
    CHECK_EQ(async_shutdown(), 0);
}

TEST(invoke_any_passes_over_failures_and_gives_the_last_if_all_fail)
{
    use(async_config_of(ASYNC_TYPE_SYNC));
    int numbers[] = {-EIO, -EPERM, 4}, result = 0;
    void *contexts[] = {&numbers[0], &numbers[1], &numbers[2]};
    CHECK_EQ(async_invoke_any(NULL, int, double_or_fail, contexts, 2, &result), EPERM);
    CHECK_UNCAUGHT(1);
    CHECK_EQ(async_invoke_any(NULL, int, double_or_fail, contexts, 3, &result), 0);
    CHECK_EQ(result, 8);
    CHECK_UNCAUGHT(3);
    CHECK_EQ(async_invoke_any(NULL, int, double_or_fail, contexts, 0, &result), ASYNC_EINVAL);
}

TEST(await_idle_waits_for_queued_and_running_calls_and_shuts_nothing_down)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        async_executor *pool = use(kind_at(i).config);
        CHECK_EQ(async_executor_await_idle(pool, async_millis(0)), 0);
        ASYNC_FUTURE(void) distant = tick_after(HOUR);
        occupy(1);
        tick();
        CHECK_EQ(async_executor_await_idle(pool, async_millis(2)), ASYNC_ETIMEOUT);
        gate_open(&gate);
        for (int calls = 2; calls < 100; calls++) {
            tick();
            CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
            CHECK_EQ(ticks(), calls);
        }
        CHECK(async_cancel(distant));
        async_release(distant);
    }
}

/* A program's own executor, which keeps its tasks for the test to run. */
struct shelf {
    async_task *tasks[8];
    size_t count;
    bool full;
};

static bool shelve(async_task *task, void *context)
{
    struct shelf *shelf = context;
    if (!shelf->full)
        shelf->tasks[shelf->count++] = task;
    return !shelf->full;
}

TEST(a_programs_own_executor_runs_rejects_or_forwards_its_tasks)
{
    struct shelf shelf = {.count = 0};
    async_executor *own = async_executor_register("own", shelve, &shelf);
    CU_ASSERT_PTR_NOT_NULL_FATAL(own);
    CHECK(async_executor_register("own", shelve, &shelf) == NULL);
    CHECK(async_executor_register("mail", shelve, &shelf) == NULL);
    async_set_default_executor(own);
    ASYNC_FUTURE(int) ran = twice_async(2), rejected = consume_async(counted_new(1));
    ASYNC_FUTURE(struct place) forwarded = where_async();
    ASYNC_FUTURE(int) cancelled = consume_async(counted_new(1));
    ASYNC_FUTURE(int) stage = twice_then(async_completed(int, 5));
    CU_ASSERT_EQUAL_FATAL(shelf.count, 5);
    CHECK_TEXT(async_task_function(shelf.tasks[0]), "twice");
    CHECK(!async_is_done(ran));
    CHECK(async_cancel(cancelled));
    CHECK_ENDS(cancelled, ASYNC_ECANCELLED);

    async_task_run(shelf.tasks[0]);
    async_task_reject(shelf.tasks[1]);
    async_task_forward(shelf.tasks[2], async_executor_find("back"));
    async_task_run(shelf.tasks[3]);
    async_task_run(shelf.tasks[4]);
    CHECK_GIVES(ran, 4);
    CHECK_ENDS(rejected, ASYNC_EREJECTED);
    CHECK_TEXT(place_of(forwarded).executor, "back");
    CHECK_GIVES(stage, 10);
    CHECK_EQ(ticks(), 0);

    shelf.full = true;
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_EREJECTED);
    CHECK_EQ(async_executor_stats(own).rejected, 2);
    async_set_default_executor(NULL);
    CHECK_EQ(async_executor_destroy(own), 0);
}

static void *run_late(void *task)
{
    sleep_micros(20000);
    async_task_run(task);
    return NULL;
}

TEST(promise1_a_shutdown_waits_for_tasks_that_a_programs_executor_holds)
{
    struct shelf shelf = {.count = 0};
    async_executor *own = async_executor_register("own", shelve, &shelf);
    async_execute(own, tick_once, NULL);
    pthread_t thread = spawn(run_late, shelf.tasks[0]);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(ticks(), 1);
    pthread_join(thread, NULL);
    CHECK_EQ(async_executor_destroy(own), 0);
}

static bool run_at_once(async_task *task, void *unused)
{
    (void)unused;
    async_task_run(task);
    return true;
}

TEST(a_declared_external_name_rejects_calls_until_it_is_registered)
{
    start("[front]\ntype=external\n");
    ASYNC_FUTURE(int) early = on_front_async(answer, NULL);
    CHECK_CONTAINS(async_error_message(early), "front");
    CHECK_ENDS(early, ASYNC_EREJECTED);
    async_executor *own = async_executor_register("front", run_at_once, NULL);
    CHECK(own != NULL && own == async_executor_find("front"));
    CHECK_GIVES(on_front_async(thread_id, NULL), gettid());
}
