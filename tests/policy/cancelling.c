/* Cancelling a call at each point where a policy can have it, and what becomes of its arguments. */
#include "setup.h"

enum spot {
    BEHIND_KEY,
    BEHIND_LIMIT,
    BEHIND_RATE,
    IN_BACK_OFF,
    RETRY_BEHIND_RATE,
    RETRY_IN_QUEUE,
    SPOTS
};

static struct counted *value;

/* Starts the runtime so that a call of with_shared that fails once will stop at that spot. */
static void prepare(enum spot spot)
{
    static const char *const settings[SPOTS] = {[BEHIND_KEY] = "",
                                                [BEHIND_LIMIT] = "concurrency-limit=1",
                                                [BEHIND_RATE] = "rate-limit=1/m",
                                                [IN_BACK_OFF] = "retry-delay=1m",
                                                [RETRY_BEHIND_RATE] = "rate-limit=1/m",
                                                [RETRY_IN_QUEUE] = ""};
    start_with("[default]\ntype=fixed\npool-size=1\n[function with_shared]\nmax-retries=3\n%s",
               settings[spot]);
    value = counted_new(7);
    if (spot > BEHIND_RATE)
        return;
    struct counted *blocker = spot == BEHIND_KEY ? value : counted_new(7);
    with_shared_fire(blocker, PLAN(0, .gated = spot != BEHIND_RATE));
    if (blocker != value)
        counted_release(blocker);
    advance(0);
}

static void bring_to(enum spot spot)
{
    advance(0);
    if (spot == RETRY_IN_QUEUE)
        occupy_thread();
    advance(1);
    CHECK_EQ(stats().queued, 1);
}

static void check_gone(enum spot spot)
{
    CHECK_EQ(stats().queued, 0);
    CHECK_EQ(stats().cancelled, spot != IN_BACK_OFF); /* which has no attempt to cancel */
    gate_open(&gate);
    with_shared_fire(value, PLAN('z'));
    counted_release(value);
    advance(HOUR);
    CHECK_TEXT(order(), spot > BEHIND_RATE ? "az" : "z");
    clean_up();
}

static ASYNC_FUTURE(int) make_call(int way)
{
    const struct plan plan = PLAN('a', .failures = 1);
    return way == 0   ? with_shared_async(value, plan)
           : way == 1 ? with_shared_then_run(async_done(), value, plan)
                      : with_shared_after(async_seconds(0), value, plan);
}

TEST(a_cancel_ends_a_held_call_at_once_wherever_it_is)
{
    for (int i = 0; i < SPOTS * 3; i++) {
        enum spot spot = (enum spot)(i % SPOTS);
        label("spot %d, way %d", spot, i / SPOTS);
        prepare(spot);
        ASYNC_FUTURE(int) call = make_call(i / SPOTS);
        bring_to(spot);
        bool never_started = async_cancel(call);
        CHECK(never_started || spot > BEHIND_RATE);
        CHECK(async_is_done(call));
        CHECK_ENDS(call, ASYNC_ECANCELLED);
        check_gone(spot);
    }
}

TEST(a_scope_or_a_timeout_or_a_stage_passes_a_cancel_to_a_held_call)
{
    for (int i = 0; i < SPOTS * 3; i++) {
        enum spot spot = (enum spot)(i % SPOTS);
        int way = i / SPOTS;
        label("spot %d, way %d", spot, way);
        prepare(spot);
        async_scope *scope = way == 0 ? async_scope_open(async_seconds(2)) : NULL;
        ASYNC_FUTURE(int) call = make_call(0);
        ASYNC_FUTURE(void)
        outer = way == 0   ? async_scope_close(scope)
                : way == 1 ? async_ignore(async_timeout(call, async_seconds(2)))
                           : async_ignore(async_timeout(call, ASYNC_FOREVER));
        if (way == 0)
            async_release(call);
        bring_to(spot);
        if (way == 2)
            (void)async_cancel(outer);
        advance(1);
        CHECK_ENDS(outer, way == 2 ? ASYNC_ECANCELLED : ASYNC_ETIMEOUT);
        check_gone(spot);
    }
}

TEST(cancelling_a_repeated_call_ends_a_run_that_is_held)
{
    for (enum spot spot = 0; spot < SPOTS; spot++) {
        label("spot %d", spot);
        prepare(spot);
        ASYNC_FUTURE(void)
        runs = with_shared_every(async_fixed_rate(async_seconds(0), async_seconds(1)), value,
                                 PLAN('a', .failures = 1));
        bring_to(spot);
        (void)async_cancel(runs);
        CHECK_ENDS(runs, ASYNC_ECANCELLED);
        check_gone(spot);
    }
}

TEST(a_call_that_is_cancelled_while_it_runs_makes_no_further_attempt)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=5");
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .sleeps = 10, .failures = ALWAYS));
    advance(12);
    CHECK(!async_cancel(call));
    CHECK_ENDS(call, EIO);
    CHECK_TEXT(times(), "a0 a11");
}

TEST(only_the_last_failure_of_a_member_fails_its_scope)
{
    start_with(THREADS(2) "[function unseen]\nmax-retries=2");
    for (unsigned failures = 2; failures <= 3; failures++) {
        async_scope *scope = async_scope_open(ASYNC_FOREVER);
        unseen(PLAN(0, .failures = failures));
        other_fire(PLAN(0, .sleeps = failures == 3 ? DAY : 0));
        ASYNC_FUTURE(void) closed = async_scope_close(scope);
        advance(2);
        CHECK(!async_is_done(closed));
        advance(1);
        CHECK_ENDS(closed, failures == 3 ? EIO : 0);
    }
}

static int start_a_child(void)
{
    async_release(aside_after(async_seconds(5), PLAN('c')));
    return 0;
}

TEST(a_call_that_was_held_stays_in_its_own_scope_and_out_of_that_of_the_call_before_it)
{
    start_with("[default]\ntype=sync");
    take_key(1);
    async_scope *scope = async_scope_open(async_seconds(1));
    keyed_fire(1, PLAN('a', .job = start_a_child));
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    keyed_fire(1, PLAN('b', .job = start_a_child));
    scope = async_scope_open(async_seconds(1));
    free_key();
    CHECK_ENDS(async_scope_close(scope), 0);
    advance(10);
    CHECK_ENDS(closed, ASYNC_ETIMEOUT);
    CHECK_TEXT(times(), "a0 b0 c5");
}
