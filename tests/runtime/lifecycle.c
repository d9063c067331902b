/* Shutting down one executor, stopping it, and draining the whole runtime. */
#include "fixture.h"
#include "half_stop.h"

TEST(jdk_shutdown_runs_queued_calls_and_refuses_new_ones)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct kind kind = kind_at(i);
        label("%s", kind.name);
        async_executor *pool = use(kind.config);
        occupy(kind.config.max_pool_size);
        for (size_t queued = 0; queued < kind.config.queue_capacity; queued++)
            tick();
        async_executor_shutdown(pool);
        async_executor_shutdown(pool);
        CHECK_ENDS(consume_async(counted_new(1)), ASYNC_ESHUTDOWN);
        CHECK_ENDS(consume_after(HOUR, counted_new(1)), ASYNC_ESHUTDOWN);
        CHECK_ENDS(twice_then(async_completed(int, 1)), ASYNC_ESHUTDOWN);
        CHECK_GIVES(on_back_async(answer, NULL), 42);
        CHECK_EQ(async_executor_await_termination(pool, async_millis(2)), ASYNC_ETIMEOUT);
        gate_open(&gate);
        CHECK_EQ(async_executor_await_termination(pool, ASYNC_FOREVER), 0);
        CHECK_EQ(ticks(), kind.config.queue_capacity);
        CHECK_EQ(async_executor_stats(pool).threads, 0);
    }
}

/* Gives each thread a call that returns 5 once it is asked to stop, and then fills the queue. */
static void fill_until_stopped(const struct async_config *config, ASYNC_FUTURE(int) * running,
                               ASYNC_FUTURE(int) * waiting)
{
    for (size_t n = 0; n < config->max_pool_size; n++) {
        running[n] = await_cancel_async(5);
        gate_await(&gate, n + 1);
    }
    for (size_t n = 0; n < config->queue_capacity; n++)
        waiting[n] = consume_async(counted_new(1));
}

TEST(promise1_stop_cancels_queued_and_delayed_calls_and_tells_running_ones)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct kind kind = kind_at(i);
        label("%s", kind.name);
        async_executor *pool = use(kind.config);
        ASYNC_FUTURE(int) running[2], waiting[5];
        fill_until_stopped(&kind.config, running, waiting);
        size_t count = kind.config.queue_capacity;
        waiting[count++] = consume_after(HOUR, counted_new(1));

        CHECK_EQ(async_executor_stop(pool), count);
        CHECK_EQ(async_executor_stop(pool), 0);
        CHECK_ENDS(twice_async(1), ASYNC_ESHUTDOWN);
        CHECK_GIVES(on_back_async(answer, NULL), 42);
        for (size_t n = 0; n < kind.config.max_pool_size; n++)
            CHECK_GIVES(running[n], 5);
        CHECK_EQ(async_executor_await_termination(pool, ASYNC_FOREVER), 0);
        for (size_t n = 0; n < count; n++) {
            CHECK(async_is_done(waiting[n]));
            CHECK_ENDS(waiting[n], ASYNC_ECANCELLED);
        }
        CHECK_EQ(ticks(), 0);
    }
}

TEST(no_queued_call_starts_once_a_body_has_heard_of_a_stop)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct kind kind = kind_at(i);
        label("%s", kind.name);
        async_executor *pool = use(kind.config);
        ASYNC_FUTURE(int) running[2], waiting[4];
        fill_until_stopped(&kind.config, running, waiting);

        half_stop(pool);
        for (size_t n = 0; n < kind.config.max_pool_size; n++)
            CHECK_GIVES(running[n], 5);
        AWAIT(!kind.config.queue_capacity || ticks() || !async_executor_stats(pool).threads);

        CHECK_EQ(async_executor_stop(pool), kind.config.queue_capacity);
        for (size_t n = 0; n < kind.config.queue_capacity; n++)
            CHECK_ENDS(waiting[n], ASYNC_ECANCELLED);
        CHECK_EQ(ticks(), 0);
    }
}

TEST(jdk_a_body_that_ignores_a_stop_finishes)
{
    async_executor *pool = use_one_thread();
    ASYNC_FUTURE(int) stubborn = hold_async(9);
    gate_await(&gate, 1);
    CHECK_EQ(async_executor_stop(pool), 0);
    CHECK_EQ(async_executor_await_termination(pool, async_millis(2)), ASYNC_ETIMEOUT);
    gate_open(&gate);
    CHECK_GIVES(stubborn, 9);
}

TEST(await_termination_needs_a_shutdown_first)
{
    async_executor *pool = use_one_thread();
    CHECK_EQ(async_executor_await_termination(pool, async_millis(2)), ASYNC_ETIMEOUT);
    async_executor_shutdown(pool);
    CHECK_EQ(async_executor_await_termination(pool, ASYNC_FOREVER), 0);
}

static int hold_then_call(void *unused)
{
    (void)unused;
    return outcome(twice_async(hold_direct(21)));
}

TEST(a_body_may_call_its_own_executor_after_a_shutdown_but_not_after_a_stop)
{
    async_executor *pool = use_one_thread();
    ASYNC_FUTURE(int) future = run_async(hold_then_call, NULL);
    async_executor_shutdown(pool);
    gate_open(&gate);
    CHECK_GIVES(future, 42);
    reset();

    pool = use_one_thread();
    future = run_async(hold_then_call, NULL);
    gate_await(&gate, 1);
    async_executor_stop(pool);
    gate_open(&gate);
    CHECK_GIVES(future, ASYNC_ESHUTDOWN);
}

TEST(jdk_shutdown_keeps_delayed_calls_and_cancels_repeated_ones)
{
    async_executor *pool = use(async_config_of(ASYNC_TYPE_SCHEDULED));
    ASYNC_FUTURE(void) running = hold_every(async_fixed_rate(async_millis(0), async_millis(1)), 0);
    gate_await(&gate, 1);
    ASYNC_FUTURE(void) by_rate = tick_every(async_fixed_rate(HOUR, HOUR));
    ASYNC_FUTURE(void) by_delay = tick_every(async_fixed_delay(HOUR, HOUR));
    ASYNC_FUTURE(int) once = twice_after(async_millis(30), 4);
    async_executor_shutdown(pool);
    CHECK_ENDS(by_rate, ASYNC_ECANCELLED);
    CHECK_ENDS(by_delay, ASYNC_ECANCELLED);
    gate_open(&gate);
    CHECK_EQ(async_executor_await_termination(pool, ASYNC_FOREVER), 0);
    CHECK(async_is_done(once));
    CHECK_GIVES(once, 8);
    CHECK_ENDS(running, ASYNC_ECANCELLED);
    CHECK_EQ(gate_arrivals(&gate), 1);
}

static int call_default(void *unused)
{
    (void)unused;
    return outcome(consume_async(counted_new(1)));
}

TEST(promise1_a_caller_waiting_for_room_is_released_by_a_stop)
{
    async_executor *pool = use(pool_of(1, 1, 0, ASYNC_POLICY_BLOCK));
    occupy(1);
    ASYNC_FUTURE(int) blocked = on_back_async(call_default, NULL);
    CHECK_EQ(async_get_timed(blocked, NULL, MOMENT), ASYNC_ETIMEOUT);
    async_executor_stop(pool);
    CHECK_GIVES(blocked, ASYNC_ESHUTDOWN);
}

static int wait_for_self(void *unused)
{
    (void)unused;
    async_executor *own = async_current_executor();
    return (async_executor_await_idle(own, ASYNC_FOREVER) == ASYNC_EDEADLOCK) +
           (async_executor_await_termination(own, ASYNC_FOREVER) == ASYNC_EDEADLOCK) +
           (async_shutdown() == ASYNC_EDEADLOCK);
}

static void shut_down_from_a_stage(int *result, const void *nothing, void *unused)
{
    (void)nothing, (void)unused;
    *result = async_shutdown();
}

TEST(promise6_a_body_that_would_wait_for_itself_is_told_so)
{
    CHECK_GIVES(run_async(wait_for_self, NULL), 3);
    CHECK_GIVES(async_then(async_done(), NULL, int, shut_down_from_a_stage, NULL), ASYNC_EDEADLOCK);
    CHECK_GIVES(twice_async(1), 2);
}

static int bounce(void *left)
{
    int *count = left;
    sleep_micros(200);
    if (--*count % 3 == 1)
        async_release(on_front_async(bounce, left));
    else if (*count % 3 == 2)
        async_release(on_back_then_run(twice_async(1), bounce, left));
    else if (*count > 0)
        async_release(run_after(async_micros(100), bounce, left));
    return 0;
}

TEST(promise1_a_drain_follows_calls_stages_and_near_timers_from_pool_to_pool)
{
    int left = 60;
    int64_t began = now_ns();
    async_release(run_async(bounce, &left));
    CHECK_EQ(async_shutdown(), 0);
    /* A timer is near only if it is due in the drain's first second. */
    if (left > 0 && left % 3 == 0 && took_a_second(began))
        CHECK_UNCAUGHT(1);
    else
        CHECK_EQ(left, 0);
    CHECK_EQ(stats_of("front").threads, 0);
}

TEST(promise1_a_drain_fails_distant_timers_and_cancels_repeated_calls)
{
    ASYNC_FUTURE(int) near = twice_after(async_millis(20), 1);
    ASYNC_FUTURE(int) distant = consume_after(HOUR, counted_new(1));
    ASYNC_FUTURE(int) stage = twice_then(async_retain(distant));
    ASYNC_FUTURE(void) repeated = tick_every(async_fixed_rate(HOUR, HOUR));
    CHECK_EQ(async_shutdown(), 0);
    CHECK(async_is_done(near) && async_is_done(distant) && async_is_done(stage) &&
          async_is_done(repeated));
    CHECK_GIVES(near, 2);
    CHECK_ENDS(distant, ASYNC_ESHUTDOWN);
    CHECK_ENDS(stage, ASYNC_ESHUTDOWN);
    CHECK_ENDS(repeated, ASYNC_ECANCELLED);
}

TEST(promise1_a_drain_leaves_no_timeout_pending)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) limited = async_timeout(async_retain(promise), HOUR);
    CHECK_EQ(async_shutdown(), 0);
    CHECK(async_is_done(limited));
    async_release(promise);
    CHECK_ENDS(limited, ASYNC_ESHUTDOWN);
}

TEST(promise2_a_drain_lets_a_call_under_a_distant_timeout_finish)
{
    use_one_thread();
    ASYNC_FUTURE(int) running = async_timeout(run_async(answer_slowly, NULL), HOUR);
    ASYNC_FUTURE(int) queued = async_timeout(twice_async(4), HOUR);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_GIVES(running, 42);
    CHECK_GIVES(queued, 8);
}

static void *shut_down(void *result)
{
    *(int *)result = async_shutdown();
    return NULL;
}

TEST(other_threads_are_refused_during_a_drain_and_two_drains_both_wait)
{
    ASYNC_FUTURE(int) body = run_async(hold_then_call, NULL);
    gate_await(&gate, 1);
    int results[] = {-1, -1};
    pthread_t drains[] = {spawn(shut_down, &results[0]), spawn(shut_down, &results[1])};
    AWAIT(outcome(on_back_async(answer, NULL)) == ASYNC_ESHUTDOWN);
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(drains); i++) {
        pthread_join(drains[i], NULL);
        CHECK_EQ(results[i], 0);
        CHECK(async_is_done(body));
    }
    CHECK_GIVES(body, 42);
}

TEST(an_outside_thread_cannot_prolong_a_drain_with_stages)
{
    occupy(1);
    int result = -1;
    pthread_t drain = spawn(shut_down, &result);
    AWAIT(outcome(twice_async(1)) == ASYNC_ESHUTDOWN);
    CHECK_ENDS(twice_then(async_completed(int, 1)), ASYNC_ESHUTDOWN);
    CHECK_ENDS(async_then(async_completed(int, 1), async_executor_find("back"), int, add_one, NULL),
               ASYNC_ESHUTDOWN);
    CHECK_ENDS(consume_after(async_millis(1), counted_new(1)), ASYNC_ESHUTDOWN);
    gate_open(&gate);
    pthread_join(drain, NULL);
    CHECK_EQ(result, 0);
}

TEST(an_executor_made_in_the_last_moments_of_a_drain_does_not_hang_it)
{
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    config.on_thread_stop = hold_worker;
    use(config);
    tick();
    int result = -1;
    pthread_t drain = spawn(shut_down, &result);
    gate_await(&gate, 1);
    config.on_thread_stop = NULL;
    config.prestart = true;
    async_executor *late = create("late", config);
    gate_open(&gate);
    pthread_join(drain, NULL);
    CHECK_EQ(result, 0);
    CHECK_GIVES(async_submit(late, int, give_answer, NULL), 42);
}

TEST(the_runtime_starts_again_after_a_shutdown)
{
    async_executor *made = create("made", async_config_of(ASYNC_TYPE_SINGLE));
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = twice_then(async_retain(promise));
    for (int round = 0; round < 50; round++) {
        CHECK_GIVES(twice_after(async_micros(10), round), 2 * round);
        CHECK_GIVES(async_submit(made, int, give_answer, NULL), 42);
        async_executor_stop(async_executor_find("default"));
        CHECK_EQ(async_shutdown(), 0);
        CHECK_EQ(async_shutdown(), 0);
    }
    CHECK(async_complete(promise, 4));
    async_release(promise);
    CHECK_GIVES(stage, 8);
}

TEST(spring_without_waiting_for_tasks_a_shutdown_stops_that_executor)
{
    start("[default]\ntype=single\nwait-for-tasks-to-complete-on-shutdown=false\n[back]\ntype="
          "single\n");
    ASYNC_FUTURE(int) running = await_cancel_async(1);
    gate_await(&gate, 1);
    ASYNC_FUTURE(int) queued = consume_async(counted_new(1));
    async_release(on_back_async(answer_slowly, NULL));
    ASYNC_FUTURE(int) elsewhere = on_back_async(answer, NULL);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_GIVES(running, 1);
    CHECK_ENDS(queued, ASYNC_ECANCELLED);
    CHECK_GIVES(elsewhere, 42);
}

static int hold_then_see_cancel(void *unused)
{
    (void)unused;
    hold_direct(0);
    return async_cancel_requested();
}

TEST(promise1_when_await_termination_runs_out_queued_calls_fail_and_running_ones_are_told)
{
    start("[default]\ntype=single\nawait-termination=20ms\n");
    ASYNC_FUTURE(int) running = run_async(hold_then_see_cancel, NULL);
    gate_await(&gate, 1);
    ASYNC_FUTURE(int) queued = consume_async(counted_new(1));
    int64_t began = now_ns();
    CHECK_EQ(async_shutdown(), ASYNC_ETIMEOUT);
    CHECK(now_ns() - began >= async_millis(20).ns);
    CHECK(async_is_done(queued));
    CHECK_ENDS(queued, ASYNC_ESHUTDOWN);
    CHECK(!async_is_done(running));
    CHECK_GIVES(on_back_async(answer, NULL), 42);
    gate_open(&gate);
    CHECK_GIVES(running, true);
    CHECK_GIVES(run_async(hold_then_see_cancel, NULL), false);
}

TEST(a_drain_within_await_termination_succeeds)
{
    start("[default]\ntype=single\nawait-termination=1h\n");
    async_release(run_async(answer_slowly, NULL));
    tick();
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(ticks(), 1);
}
