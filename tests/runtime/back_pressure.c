/* Promise 2 for delayed calls and for stages on settled inputs: a full queue holds them back. */
#include "fixture.h"

/* Each of these gives 42 from the default executor, which must be the one named "pool". */

static ASYNC_FUTURE(int) delayed_call(void)
{
    return twice_after(async_millis(1), 21);
}

static ASYNC_FUTURE(int) delayed_callback(void)
{
    return async_submit_after(NULL, async_millis(1), int, give_answer, NULL);
}

static ASYNC_FUTURE(int) typed_stage(void)
{
    return twice_then(async_completed(int, 21));
}

static ASYNC_FUTURE(int) stage_of_two_inputs(void)
{
    return subtract_then_both(async_completed(int, 50), async_completed(int, 8));
}

static ASYNC_FUTURE(int) callback_stage(void)
{
    return async_then(async_completed(int, 41), async_executor_find("pool"), int, add_one, NULL);
}

static const struct entry {
    const char *name;
    ASYNC_FUTURE(int) (*make)(void);
} entries[] = {
    {"f_after", delayed_call},      {"async_submit_after", delayed_callback},
    {"f_then", typed_stage},        {"f_then_both", stage_of_two_inputs},
    {"async_then", callback_stage},
};

/* Fills the queue, and then the few further places that the policy leaves for stages. */
static async_executor *use_full(struct async_config config, enum async_policy policy)
{
    config.rejection_policy[0] = policy;
    async_executor *pool = use(config);
    occupy(config.max_pool_size);
    for (size_t i = 0; i < config.queue_capacity; i++)
        tick();
    size_t further = policy == ASYNC_POLICY_BLOCK ? 1 : 1 + config.queue_capacity + 16;
    for (size_t i = 0; i < further; i++)
        async_release(typed_stage());
    CHECK_EQ(async_executor_stats(pool).queued, config.queue_capacity + further);
    return pool;
}

TEST(promise2_a_full_queue_refuses_delayed_calls_and_stages_on_settled_inputs)
{
    for (size_t i = 0; i < (size_t)KINDS * 2; i++, reset()) {
        struct kind kind = kind_at(i / 2);
        bool discard = i % 2;
        async_executor *pool =
            use_full(kind.config, discard ? ASYNC_POLICY_DISCARD : ASYNC_POLICY_ABORT);
        size_t refused = 0;
        for (size_t n = 0; n < COUNT(entries); n++) {
            label("%s, %s", kind.name, entries[n].name);
            ASYNC_FUTURE(int) future = entries[n].make();
            const struct async_error *error = async_error_of(future);
            CHECK_EQ(error ? error->code : 0, discard ? ASYNC_EDISCARDED : ASYNC_EREJECTED);
            async_release(future);
            refused++;
        }
        CHECK_EQ(async_executor_stats(pool).rejected, refused);
    }
}

struct submitter {
    const struct entry *entry;
    atomic_bool returned;
    int result;
    pthread_t thread;
};

static void *submit_and_wait(void *context)
{
    struct submitter *submitter = context;
    ASYNC_FUTURE(int) future = submitter->entry->make();
    submitter->returned = true;
    submitter->result = outcome(future);
    return NULL;
}

/* Submits the entries from a thread each. None may return before the gate is opened. */
static void check_blocked(const char *name)
{
    struct submitter submitters[COUNT(entries)] = {0};
    for (size_t i = 0; i < COUNT(entries); i++) {
        submitters[i].entry = &entries[i];
        submitters[i].thread = spawn(submit_and_wait, &submitters[i]);
    }
    watch_a_moment();
    for (size_t i = 0; i < COUNT(entries); i++) {
        label("%s, %s", name, submitters[i].entry->name);
        CHECK(!submitters[i].returned);
    }
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(entries); i++) {
        pthread_join(submitters[i].thread, NULL);
        CHECK_EQ(submitters[i].result, 42);
    }
}

TEST(promise2_a_full_queue_blocks_delayed_calls_and_stages_on_settled_inputs)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use_full(kind_at(i).config, ASYNC_POLICY_BLOCK);
        check_blocked(kind_at(i).name);
    }
}

static bool run_at_once(async_executor *executor, async_task *task, void *unused)
{
    (void)executor, (void)unused;
    async_task_run(task);
    return true;
}

TEST(promise2_policies_that_would_start_a_call_block_the_maker_of_a_delayed_call_or_a_stage)
{
    enum async_policy policies[] = {ASYNC_POLICY_CALLER_RUNS, ASYNC_POLICY_NEW_THREAD,
                                    ASYNC_POLICY_CALLBACK};
    const char *names[] = {"caller-runs", "new-thread", "callback"};
    for (size_t i = 0; i < COUNT(policies); i++, reset()) {
        struct async_config config = pool_of(1, 1, 1, policies[i]);
        config.on_rejection = run_at_once;
        use_full(config, policies[i]);
        check_blocked(names[i]);
    }
}

static void see_outcome(const int *value, const struct async_error *error, void *unused)
{
    (void)value, (void)error;
    tick_once(unused);
}

TEST(promise1_a_full_queue_never_refuses_a_stage_that_may_have_to_clean_up)
{
    async_executor *pool = use_full(pool_of(1, 1, 1, ASYNC_POLICY_ABORT), ASYNC_POLICY_ABORT);
    ASYNC_FUTURE(int) observed = async_observe(async_completed(int, 42), pool, see_outcome, NULL);
    gate_open(&gate);
    CHECK_GIVES(observed, 42);
    CHECK_EQ(ticks(), 2);
}

struct flood {
    atomic_size_t sent;
    atomic_bool over;
};

/* Lets each call fall due before it makes the next. */
static void *flood_with_delayed_calls(void *context)
{
    struct flood *flood = context;
    while (!flood->over) {
        async_release(tick_after(async_micros(100)));
        flood->sent++;
        AWAIT(flood->over || stats_of("pool").queued >= flood->sent);
    }
    return NULL;
}

TEST(promise2_delayed_calls_that_have_fallen_due_slow_their_producer_on_every_kind)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct async_config config = kind_at(i).config;
        use_kind(i, 0);
        occupy(config.max_pool_size);
        struct flood flood = {0};
        pthread_t producer = spawn(flood_with_delayed_calls, &flood);
        AWAIT(flood.sent >= config.queue_capacity);
        watch_a_moment();
        CHECK(flood.sent <= config.queue_capacity + 1);
        flood.over = true;
        gate_open(&gate);
        pthread_join(producer, NULL);
        AWAIT(ticks() == (long)flood.sent);
    }
}

TEST(delayed_calls_take_no_place_in_the_queue_until_they_are_due)
{
    use(pool_of(1, 1, 2, ASYNC_POLICY_ABORT));
    occupy(1);
    ASYNC_FUTURE(int) distant[10];
    for (size_t i = 0; i < COUNT(distant); i++)
        distant[i] = twice_after(HOUR, 1);
    ASYNC_FUTURE(int) queued[] = {twice_async(1), twice_async(1)};
    CHECK_ENDS(twice_async(1), ASYNC_EREJECTED);
    for (size_t i = 0; i < COUNT(distant); i++) {
        CHECK(async_cancel(distant[i]));
        CHECK_ENDS(distant[i], ASYNC_ECANCELLED);
    }
    gate_open(&gate);
    CHECK_ENDS(async_all(queued, 2), 0);
}

TEST(promise1_a_stage_that_fires_later_and_a_call_that_falls_due_are_queued_past_capacity)
{
    async_executor *pool = use(pool_of(1, 1, 10, ASYNC_POLICY_ABORT));
    occupy(1);
    tick();
    ASYNC_FUTURE(int) due = twice_after(MOMENT, 21);
    struct async_config smaller = pool_of(1, 1, 1, ASYNC_POLICY_ABORT);
    CHECK_EQ(async_executor_configure(pool, &smaller), 0);
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = twice_then(async_retain(promise));
    CHECK(async_complete(promise, 21));
    async_release(promise);
    AWAIT(async_executor_stats(pool).queued == 3 || async_executor_stats(pool).rejected > 0);
    gate_open(&gate);
    CHECK_GIVES(due, 42);
    CHECK_GIVES(stage, 42);
}

static int fill_the_queue_and_make_each_entry(void *context)
{
    ASYNC_FUTURE(int) *futures = context;
    tick();
    for (size_t i = 0; i < COUNT(entries); i++)
        futures[i] = entries[i].make();
    return 0;
}

TEST(promise6_a_pools_own_thread_is_not_refused_a_delayed_call_or_a_stage)
{
    use(pool_of(1, 1, 1, ASYNC_POLICY_ABORT));
    ASYNC_FUTURE(int) futures[COUNT(entries)] = {0};
    CHECK_GIVES(run_async(fill_the_queue_and_make_each_entry, futures), 0);
    for (size_t i = 0; i < COUNT(entries); i++)
        CHECK_GIVES(futures[i], 42);
}

static void *call_twice(void *result)
{
    *(int *)result = outcome(twice_async(21));
    return NULL;
}

static void *flood_with_distant_calls(void *unused)
{
    for (bool refused = false; !refused;) {
        ASYNC_FUTURE(void) call = tick_after(HOUR);
        refused = async_error_of(call) != NULL;
        async_release(call);
    }
    return unused;
}

TEST(promise2_a_delayed_call_that_waits_for_memory_holds_up_no_plain_call)
{
    struct async_config config = pool_of(1, 1, 0, ASYNC_POLICY_BLOCK);
    config.queue_memory = 4096;
    async_executor *pool = use(config);
    occupy(1);
    pthread_t flooder = spawn(flood_with_distant_calls, NULL);
    AWAIT(async_executor_stats(pool).queued_bytes >= config.queue_memory - 256);
    watch_a_moment();
    int result = 0;
    pthread_t caller = spawn(call_twice, &result);
    watch_a_moment();
    gate_open(&gate);
    pthread_join(caller, NULL);
    CHECK_EQ(result, 42);
    async_executor_stop(pool);
    pthread_join(flooder, NULL);
}
