/* async_observe runs once, after its input has really ended, whatever happens. */
#include "stopping.h"

struct seen {
    atomic_int runs, code;
    atomic_long ticks;
};

static void record(struct seen *seen, const struct async_error *error)
{
    seen->code = error ? error->code : 0;
    seen->ticks = ticks();
    seen->runs++;
}

static void see(const int *value, const struct async_error *error, void *seen)
{
    (void)value;
    record(seen, error);
}

TEST(a_cancelled_observer_runs_and_sees_the_cancel_of_its_input)
{
    for (int on_pool = 0; on_pool < 2; on_pool++, reset()) {
        async_executor *pool = on_pool ? use_one_thread() : NULL;
        struct seen seen = {0};
        CHECK_CANCELS(twice_then(async_observe(twice_after(HOUR, 1), pool, see, &seen)));
        CHECK_EQ(seen.runs, 1);
        CHECK_EQ(seen.code, ASYNC_ECANCELLED);
    }
}

static void stop_slowly(int *result, void *unused)
{
    *result = sleep_until_stopped(unused);
    watch_a_moment();
    tick_direct();
}

TEST(an_observer_under_a_timeout_runs_after_the_body_at_the_head_of_its_pipeline)
{
    for (int stages = 0; stages < 2; stages++, reset()) {
        struct seen seen = {0};
        struct loan loan = {0};
        ASYNC_FUTURE(int)
        input = stages ? twice_then(borrower(&loan)) : async_submit(NULL, int, stop_slowly, NULL);
        gate_await(&gate, 1);
        ASYNC_FUTURE(int) observed = async_observe(input, NULL, see, &seen);
        CHECK_ENDS(async_timeout(observed, async_millis(1)), ASYNC_ETIMEOUT);
        CHECK_EQ(seen.runs, 1);
        CHECK(stages ? loan.returned : seen.ticks == 2);
    }
}

TEST(a_cancelled_observer_waits_for_a_shared_input)
{
    struct seen seen = {0};
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) observed = async_observe(async_retain(promise), NULL, see, &seen);
    CHECK(!async_cancel(observed));
    CHECK_EQ(seen.runs, 0);
    CHECK(async_complete(promise, 1));
    async_release(promise);
    (void)async_take(observed, NULL);
    CHECK_EQ(seen.runs, 1);
    CHECK_EQ(seen.code, 0);
}

TEST(an_observer_runs_in_a_scope_that_is_out_of_time)
{
    struct seen seen = {0};
    async_executor *pool = use_one_thread();
    async_scope *scope = async_scope_open(async_millis(0));
    async_release(async_observe(twice_async(1), pool, see, &seen));
    CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
    CHECK_EQ(seen.runs, 1);
}

TEST(an_observer_runs_when_its_executor_is_full_or_refuses_it)
{
    struct seen queued = {0}, refused = {0};
    async_executor *pool = use(pool_of(1, 1, 1, ASYNC_POLICY_ABORT));
    occupy(1);
    note('a');
    ASYNC_FUTURE(int) first = async_observe(async_completed(int, 1), pool, see, &queued);
    async_executor_shutdown(pool);
    CHECK_GIVES(async_observe(async_completed(int, 2), pool, see, &refused), 2);
    gate_open(&gate);
    CHECK_GIVES(first, 1);
    CHECK_EQ(queued.runs, 1);
    CHECK_EQ(refused.runs, 1);
}

TEST(an_observer_runs_when_its_executor_is_stopped)
{
    struct seen queued = {0}, late = {0};
    async_executor *pool = use_one_thread();
    occupy(1);
    ASYNC_FUTURE(int) first = async_observe(async_completed(int, 1), pool, see, &queued);
    (void)async_executor_stop(pool);
    CHECK_GIVES(async_observe(async_completed(int, 2), pool, see, &late), 2);
    gate_open(&gate);
    CHECK_GIVES(first, 1);
    CHECK_EQ(queued.runs, 1);
    CHECK_EQ(late.runs, 1);
}

static void see_counted(struct counted *const *value, const struct async_error *error, void *seen)
{
    (void)value;
    record(seen, error);
}

TEST(an_observer_runs_when_the_value_has_been_taken)
{
    struct seen seen = {0};
    ASYNC_FUTURE(struct counted *) made = make_async(1);
    struct counted *counted = NULL;
    CHECK_EQ(async_take(async_retain(made), &counted), 0);
    counted_release(counted);
    CHECK_EQ(async_take(async_observe(made, NULL, see_counted, &seen), &counted), ASYNC_ETAKEN);
    CHECK_EQ(seen.runs, 1);
    CHECK_EQ(seen.code, ASYNC_ETAKEN);
}
