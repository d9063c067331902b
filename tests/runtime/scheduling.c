/* Delayed and repeated calls. Times are checked from below only: a busy machine may be late. */
#include "fixture.h"

static void read_clock(int64_t *now, void *unused)
{
    (void)unused;
    *now = now_ns();
}

TEST(a_delayed_call_waits_and_then_runs_on_its_executor)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        async_executor *pool = use(kind_at(i).config);
        int64_t began = now_ns(), ran = 0;
        ASYNC_FUTURE(struct place) marked = where_after(async_millis(5));
        CHECK_EQ(
            async_take(async_submit_after(pool, async_millis(5), int64_t, read_clock, NULL), &ran),
            0);
        CHECK(ran - began >= async_millis(5).ns);
        CHECK_TEXT(place_of(marked).executor, "pool");
    }
}

TEST(a_delayed_call_carries_typed_arguments)
{
    char text[] = "kept";
    ASYNC_FUTURE(void) noted = note_text_after(async_millis(5), text);
    text[0] = 'x';
    CHECK_GIVES(subtract_after(async_millis(1), 9, 4), 5);
    CHECK_GIVES(consume_after(async_millis(0), counted_new(3)), 3);
    CHECK_GIVES(twice_later_after(async_millis(1), 4), 8);
    CHECK_ENDS(fail_with_after(async_millis(1), EIO, "late"), EIO);
    CHECK_ENDS(noted, 0);
    CHECK_TEXT(notes(), "kept");
}

TEST(a_near_timer_is_not_held_up_by_a_distant_one)
{
    ASYNC_FUTURE(int) distant = twice_after(HOUR, 1), never = twice_after(ASYNC_FOREVER, 1);
    CHECK_EQ(async_get_timed(distant, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK_GIVES(twice_after(async_millis(1), 2), 4);
    CHECK(async_cancel(distant) && async_cancel(never));
    CHECK_ENDS(distant, ASYNC_ECANCELLED);
    CHECK_ENDS(never, ASYNC_ECANCELLED);
}

TEST(timers_fire_in_order_of_their_deadlines)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    enum {
        TIMERS = 26,
        STEP_MS = 4
    };
    /* The deadline of each lies between two readings of the clock. */
    int64_t earliest[TIMERS], latest[TIMERS];
    ASYNC_FUTURE(void) timers[TIMERS];
    for (int i = 0; i < TIMERS; i++) {
        async_duration delay = async_millis(10 + i * 7 % TIMERS * STEP_MS);
        earliest[i] = now_ns() + delay.ns;
        timers[i] = note_after(delay, (char)('a' + i));
        latest[i] = now_ns() + delay.ns;
    }
    CHECK_ENDS(async_all(timers, TIMERS), 0);
    const char *order = notes();
    CHECK_EQ(strlen(order), TIMERS);
    for (size_t i = 1; order[i]; i++)
        CHECK(earliest[order[i - 1] - 'a'] <= latest[order[i] - 'a']);
}

TEST(a_cancelled_timer_gives_up_its_arguments_at_once)
{
    ASYNC_FUTURE(int) timer = consume_after(HOUR, counted_new(1));
    CHECK(async_cancel(timer));
    CHECK_EQ(counted_alive(), 0);
    CHECK_ENDS(timer, ASYNC_ECANCELLED);
}

TEST(promise1_a_cancel_that_races_a_timer_has_one_winner)
{
    long ran = 0;
    for (int i = 0; i < 1000; i++) {
        ASYNC_FUTURE(int) timer = consume_after(async_micros(1 + i % 120), counted_new(1));
        sleep_micros(30);
        bool cancelled = async_cancel(timer);
        CHECK_EQ(outcome(timer), cancelled ? ASYNC_ECANCELLED : 1);
        ran += !cancelled;
    }
    CHECK_EQ(ticks(), ran);
}

TEST(a_due_timer_is_queued_past_capacity_and_holds_up_no_other)
{
    async_executor *pool = use(pool_of(1, 1, 1, ASYNC_POLICY_BLOCK));
    occupy(1);
    tick();
    ASYNC_FUTURE(int) due = twice_after(async_millis(1), 4);
    AWAIT(async_executor_stats(pool).queued == 2);
    CHECK_GIVES(on_back_after(async_millis(1), answer, NULL), 42);
    gate_open(&gate);
    CHECK_GIVES(due, 8);
}

TEST(promise7_a_delayed_call_on_a_sync_executor_does_not_run_on_the_timer_thread)
{
    use(async_config_of(ASYNC_TYPE_SYNC));
    ASYNC_FUTURE(int) held = hold_after(async_millis(1), 1);
    gate_await(&gate, 1);
    CHECK_GIVES(on_back_after(async_millis(1), answer, NULL), 42);
    gate_open(&gate);
    CHECK_GIVES(held, 1);
}

static void stop_repeating(ASYNC_FUTURE(void) repeated)
{
    (void)async_cancel(repeated);
    CHECK_ENDS(repeated, ASYNC_ECANCELLED);
}

TEST(a_repeated_call_runs_with_its_arguments_until_cancelled)
{
    char text[] = "ab";
    ASYNC_FUTURE(void)
    repeated = note_text_every(async_fixed_delay(async_millis(0), async_millis(1)), text);
    text[0] = 'x';
    AWAIT(strlen(notes()) >= 6);
    CHECK(!async_is_done(repeated));
    stop_repeating(repeated);
    size_t length = strlen(notes());
    CHECK_EQ(strncmp(notes(), "ababab", 6), 0);
    sleep_micros(10000);
    CHECK_EQ(strlen(notes()), length);
}

TEST(a_repeated_call_destroys_each_result_and_holds_shared_arguments)
{
    async_executor *pool = use_one_thread();
    async_schedule often = async_fixed_rate(async_millis(0), async_micros(200));
    struct counted *shared = counted_new(1);
    ASYNC_FUTURE(void) sharing = share_every(often, shared);
    counted_release(shared);
    ASYNC_FUTURE(void) making = make_every(often, 1);
    ASYNC_FUTURE(void) flattening = twice_later_every(often, 1);
    AWAIT(async_executor_stats(pool).completed >= 40);
    stop_repeating(sharing);
    stop_repeating(making);
    stop_repeating(flattening);
    async_shutdown();
    CHECK_EQ(counted_alive(), 0);
}

TEST(releasing_a_repeated_call_does_not_stop_it)
{
    async_release(
        async_repeat(NULL, async_fixed_rate(async_millis(0), async_micros(500)), tick_once, NULL));
    AWAIT(ticks() >= 5);
    CHECK_EQ(async_shutdown(), 0);
    long runs = ticks();
    CHECK_EQ(async_init(), 0);
    sleep_micros(5000);
    CHECK_EQ(ticks(), runs);
}

TEST(a_period_of_zero_is_refused)
{
    CHECK_ENDS(tick_every(async_fixed_rate(async_millis(0), async_millis(0))), ASYNC_EINVAL);
    CHECK_EQ(ticks(), 0);
}

TEST(promise3_a_failed_run_is_reported_and_the_next_happens)
{
    async_executor *pool = use_one_thread();
    ASYNC_FUTURE(void)
    repeated = fail_unseen_every(async_fixed_delay(async_millis(0), async_millis(1)), EIO);
    CHECK_TEXT(uncaught_await(3).function, "fail_unseen");
    stop_repeating(repeated);
    uint64_t failed_runs = async_executor_stats(pool).failed;
    CHECK_UNCAUGHT(failed_runs);
}

TEST(promise4_a_cancelled_repeated_call_settles_after_the_run_in_progress)
{
    ASYNC_FUTURE(void) repeated = hold_every(async_fixed_rate(async_millis(0), async_millis(1)), 0);
    gate_await(&gate, 1);
    (void)async_cancel(repeated);
    CHECK_EQ(async_get_timed(repeated, NULL, MOMENT), ASYNC_ETIMEOUT);
    gate_open(&gate);
    CHECK_ENDS(repeated, ASYNC_ECANCELLED);
    CHECK_EQ(gate_arrivals(&gate), 1);
}

enum {
    RUNS = 8,
    PERIOD_NS = 10000000
};

/* The first run lasts for more than RUNS periods. */
struct history {
    int64_t began, start[RUNS], end[RUNS];
    int runs;
    struct latch enough;
};

static void record_run(void *context)
{
    struct history *history = context;
    int number = history->runs++;
    if (number >= RUNS)
        return;
    history->start[number] = now_ns();
    if (number == 0)
        sleep_micros(RUNS * PERIOD_NS / 1000 + 5000);
    history->end[number] = now_ns();
    latch_count_down(&history->enough);
}

static void record_history(struct history *history, bool fixed_rate)
{
    *history = (struct history){.began = now_ns(), .enough = LATCH(RUNS)};
    async_schedule schedule = {{PERIOD_NS}, {PERIOD_NS}, fixed_rate, NULL};
    ASYNC_FUTURE(void) repeated = async_repeat(NULL, schedule, record_run, history);
    latch_wait(&history->enough);
    stop_repeating(repeated);
    for (int i = 0; i < RUNS; i++) {
        CHECK(history->start[i] >= history->began + (int64_t)(i + 1) * PERIOD_NS);
        CHECK(i == 0 || history->start[i] >= history->end[i - 1]);
    }
}

/* Whether the runs after the long one came closer together than skipping allows. */
static bool came_in_a_burst(const struct history *history)
{
    return history->start[RUNS - 1] - history->end[0] < (int64_t)(RUNS - 3) * PERIOD_NS;
}

TEST(jdk_a_fixed_delay_runs_from_the_end_of_one_run_to_the_next_start)
{
    struct history history;
    record_history(&history, false);
    for (int i = 1; i < RUNS; i++)
        CHECK(history.start[i] - history.end[i - 1] >= PERIOD_NS);
}

TEST(unlike_jdk_a_fixed_rate_skips_missed_runs_by_default)
{
    struct history history;
    record_history(&history, true);
    CHECK(!came_in_a_burst(&history));
}

TEST(jdk_a_fixed_rate_can_catch_up_without_overlap)
{
    start("[default]\nmissed-runs=catch-up\n");
    struct history history;
    do /* A stall can hide a burst; nothing can fake one. */
        record_history(&history, true);
    while (!came_in_a_burst(&history));
}
