/* Held calls against queue-capacity, queue-memory and the rejection policies. */
#include "setup.h"

/* Key 1 is stuck, and the calls 'a' and 'b' behind it fill the queue. */
static void fill_behind_stuck_key(const char *policy)
{
    label("%s", policy);
    start_with(THREADS(2) "queue-capacity=2\nrejection-policy=%s", policy);
    take_key(1);
    keyed_fire(1, PLAN('a'));
    keyed_fire(1, PLAN('b'));
    CHECK_EQ(stats().queued, 2);
}

static void finish(const char *expected)
{
    free_key();
    advance(0);
    CHECK_TEXT(order(), expected);
    clean_up();
}

TEST(a_call_that_would_wait_behind_a_stuck_key_in_a_full_queue_is_refused)
{
    static const struct {
        const char *policy;
        int code;
    } cases[] = {{"abort", ASYNC_EREJECTED},
                 {"discard", ASYNC_EDISCARDED},
                 {"block\nblock-timeout=1ms", ASYNC_EREJECTED}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fill_behind_stuck_key(cases[i].policy);
        CHECK_ENDS(keyed_async(1, PLAN('x')), cases[i].code);
        CHECK_EQ(stats().rejected, 1);
        finish("ab");
    }
}

TEST(discard_oldest_drops_the_oldest_call_that_waits_for_the_same_key_or_limit)
{
    fill_behind_stuck_key("discard-oldest");
    keyed_fire(1, PLAN('c'));
    finish("bc");
    for (int retries = 0; retries <= 1; retries++) {
        start_with(THREADS(2) "queue-capacity=2\nrejection-policy=discard-oldest\n"
                              "[function plain]\nrate-limit=1/s\nmax-retries=%d",
                   retries);
        CHECK_GIVES(plain_async(PLAN('a')), 1);
        for (const char *name = "xybc"; *name; name++)
            plain_fire(PLAN(*name));
        advance(5);
        finish("abc");
    }
}

static atomic_bool was_let_in;

static void *call_with_stuck_key(void *unused)
{
    keyed_fire(1, PLAN('c'));
    was_let_in = true;
    return unused;
}

static bool run_at_once(async_executor *executor, async_task *task, void *unused)
{
    (void)executor, (void)unused;
    async_task_run(task);
    return true;
}

TEST(no_policy_runs_a_call_ahead_of_its_key)
{
    static const char *const policies[] = {"block", "caller-runs", "new-thread", "callback"};
    for (size_t i = 0; i < COUNT(policies); i++) {
        fill_behind_stuck_key(policies[i]);
        async_executor *executor = async_executor_find("default");
        struct async_config config = async_executor_config(executor);
        config.on_rejection = run_at_once;
        CHECK_EQ(async_executor_configure(executor, &config), 0);
        pthread_t submitter;
        was_let_in = false;
        CHECK_EQ(pthread_create(&submitter, NULL, call_with_stuck_key, NULL), 0);
        sleep_micros(5000); /* too short a time can only miss a fault */
        CHECK(!was_let_in);
        free_key();
        pthread_join(submitter, NULL);
        finish("abc");
    }
}

TEST(a_stuck_key_that_fills_the_queue_holds_up_no_call_that_could_start)
{
    static const char *const policies[] = {"block", "abort", "discard", "discard-oldest"};
    for (size_t i = 0; i < COUNT(policies); i++) {
        fill_behind_stuck_key(policies[i]);
        CHECK_GIVES(keyed_async(2, PLAN('p')), 1);
        CHECK_GIVES(plain_async(PLAN('q')), 1);
        CHECK_GIVES(ranked_async(1, PLAN('r')), 1);
        CHECK_GIVES(keyed_then_run(async_done(), 3, PLAN('s')), 1);
        finish("pqrsab");
    }
}

TEST(other_keys_flow_past_a_stuck_key_that_fills_the_queue_on_every_kind_of_queue)
{
    static const char *const kinds[] = {"type=single\nqueue-capacity=2",
                                        "type=fork-join\nparallelism=2\nqueue-capacity=2",
                                        "type=single\nqueue-memory=1KB"};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        label("%s", kinds[i]);
        char settings[128];
        start_with("[default]\n%.*s", (int)strcspn(kinds[i], "\n"), kinds[i]);
        take_key(1);
        for (int call = 0; call < 20; call++)
            keyed_fire(1, PLAN(0));
        (void)snprintf(settings, sizeof settings, "[default]\n%s", kinds[i]);
        CHECK_EQ(reload_with(settings), 0);
        for (int call = 0; call < 200; call++)
            keyed_fire(2 + call % 2, PLAN(0));
        CHECK_GIVES(keyed_async(2, PLAN(0)), 1);
        clean_up();
    }
}

TEST(a_loop_takes_other_calls_while_a_stuck_key_fills_its_queue)
{
    start_with("[default]\ntype=external\nqueue-capacity=2\nrejection-policy=abort");
    async_executor *loop = async_loop_open("default");
    take_key(1);
    async_loop_run(loop);
    keyed_fire(1, PLAN('b'));
    keyed_fire(1, PLAN('c'));
    keyed_fire(2, PLAN('a'));
    free_key();
    while (async_loop_run(loop))
        continue;
    CHECK_TEXT(order(), "abc");
    async_loop_close(loop);
}

TEST(a_call_that_is_refused_gives_back_its_key_and_its_permits_and_is_not_retried)
{
    start_with(ONE_THREAD "queue-capacity=1\nrejection-policy=abort\n"
                          "[function keyed]\nconcurrency-limit=1\nrate-limit=1/h\nmax-retries=3");
    occupy_thread();
    plain_fire(PLAN('a'));
    CHECK_ENDS(keyed_async(1, PLAN('x')), ASYNC_EREJECTED);
    CHECK_EQ(stats().rejected, 1);
    gate_open(&gate);
    advance(0);
    CHECK_GIVES(keyed_async(1, PLAN('b')), 1);
    finish("ab");
}

TEST(a_call_that_its_caller_runs_keeps_its_key_and_is_retried_on_the_pool)
{
    start_with(THREADS(1) "queue-capacity=1\nrejection-policy=caller-runs\n"
                          "[function keyed]\nmax-retries=1");
    occupy_thread();
    plain_fire(PLAN('b'));
    ASYNC_FUTURE(int) call = keyed_async(1, PLAN('a', .failures = 1));
    advance(5);
    CHECK_TEXT(order(), "a");
    gate_open(&gate);
    CHECK_GIVES(call, 2);
    finish("aba");
}

TEST(calls_in_back_off_are_bounded_by_the_capacity)
{
    start_with(ONE_THREAD
               "queue-capacity=3\nrejection-policy=abort\n[function plain]\nmax-retries=1");
    for (int i = 0; i < 3; i++) {
        plain_fire(PLAN(0, .failures = 1));
        advance(0);
    }
    CHECK_EQ(stats().queued, 3);
    CHECK_ENDS(plain_async(PLAN(0)), ASYNC_EREJECTED);
    advance(1);
    CHECK_GIVES(plain_async(PLAN(0)), 1);
}

TEST(held_calls_count_against_queue_memory_with_their_copies)
{
    static const char *const policies[] = {"rate-limit=1/h", "max-retries=1\nretry-delay=1h",
                                           "rate-limit=1/h\nmax-retries=1\nretry-delay=1h"};
    static const char bytes[10000] = {[9999] = 7};
    for (size_t i = 0; i < COUNT(policies); i++) {
        label("%s", policies[i]);
        start_with(ONE_THREAD "queue-memory=55KB\nrejection-policy=discard\n"
                              "[function with_copy]\n%s",
                   policies[i]);
        for (int call = 0; call < 10; call++) {
            with_copy_fire(bytes, sizeof bytes, PLAN(0, .failures = i > 0));
            advance(0);
        }
        CHECK_EQ(stats().held, 5);
        CHECK(stats().queued_bytes >= 5 * sizeof bytes && stats().queued_bytes <= 55 << 10);
        clean_up();
    }
}

static void *submit_in_scope(void *code)
{
    async_scope *scope = async_scope_open(async_seconds(1));
    gate_arrive(&gate);
    *(int *)code = outcome(keyed_async(1, PLAN('x')));
    (void)async_take(async_scope_close(scope), NULL);
    return NULL;
}

TEST(a_submitter_that_waits_for_room_behind_a_key_is_freed_by_its_scope)
{
    pthread_t submitter;
    int code = 0;
    fill_behind_stuck_key("block");
    CHECK_EQ(pthread_create(&submitter, NULL, submit_in_scope, &code), 0);
    gate_await(&gate, 1);
    advance(1);
    pthread_join(submitter, NULL);
    CHECK_EQ(code, ASYNC_ECANCELLED);
    finish("ab");
}

TEST(a_blocked_submitter_goes_on_as_a_rate_or_a_retry_makes_room)
{
    start_with(ONE_THREAD "queue-capacity=2\n[function plain]\nrate-limit=5000/s\n"
                          "[function other]\nmax-retries=1\nretry-delay=100us");
    async_clock_resume();
    for (int i = 0; i < 50; i++)
        plain_fire(PLAN(0));
    for (int i = 0; i < 50; i++)
        other_fire(PLAN(0, .failures = 1));
    CHECK_EQ(async_executor_await_idle(async_executor_find("default"), ASYNC_FOREVER), 0);
    CHECK_EQ(stats().completed, 100);
}

TEST(discard_oldest_never_drops_a_call_that_is_waiting_to_be_retried)
{
    start_with(ONE_THREAD "queue-capacity=1\nrejection-policy=discard-oldest\n"
                          "[function plain]\nmax-retries=1");
    plain_fire(PLAN('a', .failures = 1));
    advance(0);
    CHECK_ENDS(plain_async(PLAN('x')), ASYNC_EREJECTED);
    advance(1);
    finish("aa");
}
