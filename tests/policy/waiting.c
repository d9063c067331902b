/* Bodies that wait for calls which a policy holds back: lending, and ASYNC_EDEADLOCK. */
#include "setup.h"

static void pass_on(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = *value;
}

static ASYNC_FUTURE(int) same_key(void)
{
    return keyed_async(1, PLAN(0));
}

static ASYNC_FUTURE(int) same_key_behind_others(void)
{
    keyed_fire(1, PLAN(0));
    keyed_fire(1, PLAN(0));
    return same_key();
}

static ASYNC_FUTURE(int) stage_of_same_key(void)
{
    return async_then(same_key(), NULL, int, pass_on, NULL);
}

static ASYNC_FUTURE(int) same_key_as_stage(void)
{
    return keyed_then(aside_async(PLAN(0)), PLAN(0));
}

static ASYNC_FUTURE(int) same_key_after_delay(void)
{
    return keyed_after(async_millis(1), 1, PLAN(0));
}

static ASYNC_FUTURE(int) same_key_through_a_call(void)
{
    return later_async('-', same_key);
}

static ASYNC_FUTURE(int) compose_same_key(const int *value, void *unused)
{
    (void)value, (void)unused;
    return same_key();
}

static ASYNC_FUTURE(int) same_key_through_a_stage(void)
{
    return async_compose(aside_after(async_millis(1), PLAN(0)), NULL, int, compose_same_key, NULL);
}

static future_job *const ways[] = {same_key_through_a_stage, same_key,
                                   same_key_behind_others,   stage_of_same_key,
                                   same_key_as_stage,        same_key_after_delay,
                                   same_key_through_a_call};
static future_job *way;

static int take_by_way(void)
{
    return outcome(way());
}

TEST(a_body_that_waits_for_or_returns_a_later_call_with_its_key_gets_edeadlock)
{
    for (int retries = 0; retries <= 1; retries++) {
        start_with(THREADS(2) "[function keyed]\nmax-retries=%d\n[function keyed_later]\n"
                              "max-retries=%d\nretry-on=EIO",
                   retries, retries);
        async_clock_resume();
        for (size_t i = 0; i < COUNT(ways); i++) {
            label("way %zu with %d retries", i, retries);
            way = ways[i];
            CHECK_GIVES(keyed_async(1, PLAN(0, .job = take_by_way)), ASYNC_EDEADLOCK);
            CHECK_ENDS(keyed_later_async(1, '-', way), ASYNC_EDEADLOCK);
            CHECK_GIVES(same_key(), 1);
        }
        /* If two threads find a cycle at once, the held call fails too, and nobody reads that. */
        CHECK_EQ(async_shutdown(), 0);
        for (size_t i = 0; i < uncaught_count(); i++)
            CHECK_EQ(uncaught_await(i).code, ASYNC_EDEADLOCK);
        expect_uncaught(uncaught_count());
        clean_up();
    }
}

static int wait_for_scope_with_same_key(void)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    keyed_fire(1, PLAN(0));
    return async_take(async_scope_close(scope), NULL);
}

TEST(waiting_for_a_scope_with_a_later_call_of_the_same_key_gets_edeadlock)
{
    start_with(THREADS(2));
    CHECK_GIVES(keyed_async(1, PLAN(0, .job = wait_for_scope_with_same_key)), ASYNC_EDEADLOCK);
}

static int take_first_key(void)
{
    return outcome(keyed_async(1, PLAN(0)));
}

static int take_second_key(void)
{
    return outcome(keyed_async(2, PLAN(0)));
}

TEST(two_bodies_that_wait_for_each_others_keys_do_not_hang)
{
    start_with(THREADS(2));
    ASYNC_FUTURE(int) first = keyed_async(1, PLAN(0, .gated = true, .job = take_second_key));
    ASYNC_FUTURE(int) second = keyed_async(2, PLAN(0, .gated = true, .job = take_first_key));
    gate_await(&gate, 2);
    gate_open(&gate);
    int one = outcome(first), two = outcome(second);
    CHECK(one == ASYNC_EDEADLOCK || two == ASYNC_EDEADLOCK);
}

static int take_plain(void)
{
    return outcome(plain_async(PLAN(0)));
}

static ASYNC_FUTURE(int) give_one(void)
{
    return async_completed(int, 1);
}

static ASYNC_FUTURE(int) return_later(void)
{
    return later_async('-', give_one);
}

TEST(needing_a_call_that_the_concurrency_limit_can_never_let_in_gets_edeadlock)
{
    for (int retries = 0; retries <= 1; retries++) {
        label("%d retries", retries);
        start_with(THREADS(2) "[function plain]\nconcurrency-limit=1\nmax-retries=%d\n"
                              "[function later]\nconcurrency-limit=1\nmax-retries=%d\nretry-on=EIO",
                   retries, retries);
        CHECK_GIVES(plain_async(PLAN(0, .job = take_plain)), ASYNC_EDEADLOCK);
        CHECK_ENDS(later_async('-', return_later), ASYNC_EDEADLOCK);
        clean_up();
    }
}

TEST(it_is_a_deadlock_only_if_every_holder_of_the_limit_is_stuck)
{
    start_with(THREADS(3) "[function plain]\nconcurrency-limit=2");
    plain_fire(PLAN(0, .sleeps = 5));
    ASYNC_FUTURE(int) first = plain_async(PLAN(0, .job = take_plain));
    ASYNC_FUTURE(int) second = plain_async(PLAN(0));
    advance(5);
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 1);
}

static ASYNC_FUTURE(int) return_later_past_gate(void)
{
    gate_pass(&gate);
    return return_later();
}

TEST(when_every_holder_of_a_limit_needs_another_call_of_its_function_one_gets_edeadlock)
{
    for (size_t i = 0; i < 8; i++) {
        size_t holders = 2 + i % 2, retries = i / 2 % 2, deadlocks = 0;
        bool returns = i / 4;
        ASYNC_FUTURE(int) calls[3];
        label("%zu holders, %zu retries, returning %d", holders, retries, returns);
        start_with(THREADS(4) "[function %s]\nconcurrency-limit=%zu\nmax-retries=%zu\nretry-on=EIO",
                   returns ? "later" : "plain", holders, retries);
        for (size_t call = 0; call < holders; call++)
            calls[call] = returns ? later_async('-', return_later_past_gate)
                                  : plain_async(PLAN(0, .gated = true, .job = take_plain));
        gate_await(&gate, holders);
        gate_open(&gate);
        for (size_t call = 0; call < holders; call++)
            deadlocks += outcome(calls[call]) == ASYNC_EDEADLOCK;
        CHECK(deadlocks > 0);
        clean_up();
    }
}

static int wait_a_moment_for_same_key(void)
{
    return outcome(async_timeout(same_key(), async_seconds(5)));
}

TEST(a_wait_that_a_timeout_will_end_is_not_a_deadlock)
{
    start_with(THREADS(2));
    ASYNC_FUTURE(int) call = keyed_async(1, PLAN(0, .job = wait_a_moment_for_same_key));
    advance(5);
    CHECK_GIVES(call, ASYNC_ETIMEOUT);
}

static int take_keyed_that_fails_once(void)
{
    return outcome(keyed_async(1, PLAN('c', .failures = 1)));
}

TEST(a_waiter_lends_its_place_to_the_calls_ahead_of_the_one_that_it_needs_and_to_no_other)
{
    static const char *const policies[] = {"", "concurrency-limit=1", "rate-limit=1000/s"};
    static const char *const pools[] = {"type=single", "type=fixed\npool-size=1",
                                        "type=fork-join\nparallelism=1"};
    for (size_t i = 0; i < COUNT(policies) * COUNT(pools); i++) {
        const char *pool = pools[i / COUNT(policies)], *policy = policies[i % COUNT(policies)];
        label("%s, %s", pool, policy);
        start_with("[default]\n%s\n[function keyed]\nmax-retries=1\nretry-delay=1ms\n%s", pool,
                   policy);
        async_clock_resume();
        ASYNC_FUTURE(int)
        waiter = other_async(PLAN(0, .gated = true, .job = take_keyed_that_fails_once));
        gate_await(&gate, 1);
        ASYNC_FUTURE(int) outsider = plain_async(PLAN('z'));
        keyed_fire(1, PLAN('a', .failures = 1));
        keyed_fire(1, PLAN('b'));
        gate_open(&gate);
        int result = outcome(waiter);
        CHECK_GIVES(outsider, 1);
        if (i < COUNT(policies)) {
            CHECK_EQ(result, ASYNC_EDEADLOCK); /* `single` lends to nothing */
        } else {
            CHECK_EQ(result, 2);
            CHECK_TEXT(order(), "aabccz");
        }
        clean_up();
    }
}

static int take_ranked(void)
{
    return outcome(ranked_async(-5, PLAN('b')));
}

TEST(a_waiter_lends_its_place_to_the_holder_of_a_limit_whatever_its_priority)
{
    static const char *const limits[] = {"concurrency-limit=1", "rate-limit=1000/s"};
    for (size_t i = 0; i < COUNT(limits); i++) {
        label("%s", limits[i]);
        start_with(THREADS(1) "[function ranked]\n%s", limits[i]);
        async_clock_resume();
        ASYNC_FUTURE(int) waiter = other_async(PLAN(0, .gated = true, .job = take_ranked));
        gate_await(&gate, 1);
        ranked_fire(-1, PLAN('a'));
        ASYNC_FUTURE(int) urgent = keyed_ranked_async(1, 9, PLAN('z'));
        gate_open(&gate);
        CHECK_GIVES(waiter, 1);
        CHECK_GIVES(urgent, 1);
        CHECK_TEXT(order(), "abz");
        clean_up();
    }
}

static int flood_own_key(void)
{
    for (int i = 0; i < 100; i++)
        keyed_fire(1, PLAN(0));
    return 0;
}

TEST(a_body_can_queue_more_calls_behind_itself_than_the_queue_holds)
{
    start_with(THREADS(2) "queue-capacity=2");
    CHECK_GIVES(keyed_async(1, PLAN(0, .job = flood_own_key)), 0);
    advance(0);
    CHECK_EQ(stats().completed, 101);
}

static ASYNC_FUTURE(int) promise;

static int settle(void)
{
    (void)async_complete(promise, 5);
    return 0;
}

static int wait_for_held_descendant(void)
{
    keyed_fire(1, PLAN('b', .job = settle));
    return outcome(async_retain(promise));
}

TEST(a_body_that_waits_for_a_promise_lends_its_place_to_what_holds_back_its_descendant)
{
    for (int retries = 0; retries <= 1; retries++) {
        start_with(THREADS(1) "[function keyed]\nmax-retries=%d", retries);
        promise = async_promise(int);
        ASYNC_FUTURE(int)
        waiter = other_async(PLAN(0, .gated = true, .job = wait_for_held_descendant));
        gate_await(&gate, 1);
        keyed_fire(1, PLAN('a'));
        gate_open(&gate);
        CHECK_GIVES(waiter, 5);
        clean_up();
        async_release(promise);
    }
}

static int take_rated(void)
{
    return outcome(plain_async(PLAN('b')));
}

TEST(waiting_for_a_call_under_the_same_rate_is_no_deadlock)
{
    start_with(THREADS(2) "[function plain]\nrate-limit=1/m");
    ASYNC_FUTURE(int) first = plain_async(PLAN('a', .job = take_rated));
    advance(60);
    CHECK_GIVES(first, 1);
}
