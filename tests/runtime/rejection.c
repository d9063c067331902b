/* What each policy, and a chain of them, does with a call that finds no room. */
#include "capture.h"
#include "fixture.h"

/* Leaves the default executor's thread at the gate, and a call that notes 'q' in its queue. */
static void saturate(void)
{
    occupy(1);
    note('q');
}

static void start_saturated(const char *policy)
{
    start("[default]\ncore-pool-size=1\nmax-pool-size=1\nqueue-capacity=1\nrejection-policy=%s\n",
          policy);
    saturate();
}

static int submit_note(void *unused)
{
    (void)unused;
    note('b');
    return 0;
}

TEST(block_holds_the_caller_until_there_is_room)
{
    start_saturated("block");
    ASYNC_FUTURE(int) producer = on_back_async(submit_note, NULL);
    CHECK_EQ(async_get_timed(producer, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK_EQ(stats_of("default").queued, 1);
    gate_open(&gate);
    CHECK_GIVES(producer, 0);
    async_shutdown();
    CHECK_TEXT(notes(), "qb");
}

TEST(block_with_a_timeout_waits_and_then_rejects)
{
    start_saturated("block\nblock-timeout=20ms");
    int64_t began = now_ns();
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_EREJECTED);
    CHECK(now_ns() - began >= async_millis(20).ns);
    CHECK_EQ(counted_alive(), 0);
}

static void check_dropped(ASYNC_FUTURE(int) future, int code)
{
    CHECK(async_is_done(future));
    CHECK_EQ(counted_alive(), 0);
    const struct async_error *error = async_error_of(future);
    CU_ASSERT_PTR_NOT_NULL_FATAL(error);
    CHECK_TEXT(error->function, "consume");
    CHECK_CONTAINS(error->message, "default");
    CHECK_ENDS(future, code);
}

TEST(abort_fails_the_call_at_once_and_destroys_its_arguments)
{
    start_saturated("abort");
    check_dropped(consume_async(counted_new(1)), ASYNC_EREJECTED);
}

TEST(unlike_jdk_discard_fails_the_future_at_once)
{
    start_saturated("discard");
    check_dropped(consume_async(counted_new(1)), ASYNC_EDISCARDED);
}

TEST(unlike_jdk_discard_oldest_fails_the_older_future_at_once)
{
    start_saturated("discard-oldest");
    ASYNC_FUTURE(int) older = consume_async(counted_new(1));
    ASYNC_FUTURE(int) newer = twice_async(2);
    check_dropped(older, ASYNC_EDISCARDED);
    gate_open(&gate);
    CHECK_GIVES(newer, 4);
    CHECK_TEXT(notes(), "");
}

TEST(unlike_jdk_discard_oldest_with_no_queue_does_not_loop)
{
    use(pool_of(1, 1, 0, ASYNC_POLICY_DISCARD_OLDEST));
    occupy(1);
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_EREJECTED);
}

TEST(discard_oldest_drops_a_cancelled_call_before_a_live_one)
{
    use(pool_of(1, 1, 2, ASYNC_POLICY_DISCARD_OLDEST));
    occupy(1);
    ASYNC_FUTURE(void) cancelled = note_async('a');
    note('b');
    CHECK(async_cancel(cancelled));
    note('c');
    CHECK_ENDS(cancelled, ASYNC_ECANCELLED);
    gate_open(&gate);
    async_shutdown();
    CHECK_TEXT(notes(), "bc");
}

TEST(caller_runs_runs_the_body_before_it_returns)
{
    start_saturated("caller-runs");
    ASYNC_FUTURE(int) future = run_async(thread_id, NULL);
    CHECK(async_is_done(future));
    CHECK_GIVES(future, gettid());
    CHECK_GIVES(consume_async(counted_new(3)), 3);
    CHECK_ENDS(fail_with_async(EIO, "here"), EIO);
    fail_unseen(EIO);
    CHECK_EQ(uncaught_count(), 1);
    gate_open(&gate);
    CHECK_UNCAUGHT(1);
}

TEST(new_thread_runs_the_call_beside_a_full_pool)
{
    start_saturated("new-thread");
    struct place place = place_of(where_async());
    CHECK(place.thread_id != 0 && place.thread_id != gettid());
    CHECK_TEXT(notes(), "");
}

static int tick_late(void *unused)
{
    (void)unused;
    sleep_micros(20000);
    tick_direct();
    return 0;
}

TEST(promise1_a_drain_waits_for_a_call_on_a_new_thread)
{
    start_saturated("new-thread");
    async_release(run_async(tick_late, NULL));
    gate_open(&gate);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(ticks(), 1);
}

TEST(report_describes_the_pool_and_then_aborts)
{
    start_saturated("report");
    capture_stderr();
    int64_t began = now_ns();
    int rejected = 0;
    for (int i = 0; i < 100; i++)
        rejected += outcome(twice_async(i)) == ASYNC_EREJECTED;
    int64_t seconds = (now_ns() - began) / 1000000000;
    char *text = captured_stderr();
    CHECK_EQ(rejected, 100);
    CHECK_CONTAINS(text, "default-1");
    CHECK_CONTAINS(text, "hold");
    int reports = 0;
    for (const char *at = text; (at = strstr(at, "default-1")); at++)
        reports++;
    CHECK(reports <= 1 + seconds);
    free(text);
}

TEST(a_chain_tries_its_policies_in_turn)
{
    start_saturated("block, caller-runs\nblock-timeout=1ms");
    CHECK_GIVES(run_async(thread_id, NULL), gettid());
    reset();
    start_saturated("callback, block, discard\nblock-timeout=1ms");
    CHECK_ENDS(twice_async(1), ASYNC_EDISCARDED);
    reset();
    start("[default]\ntype=cached\nmax-pool-size=1\nrejection-policy=discard-oldest,caller-runs\n");
    occupy(1);
    CHECK_GIVES(run_async(thread_id, NULL), gettid());
}

struct referee {
    enum {
        DECLINE,
        RUN,
        REJECT,
        FORWARD,
        KEEP
    } verdict;
    async_executor *asked_by;
    const char *function;
    int thread_id;
    async_task *kept;
};

static bool judge(async_executor *executor, async_task *task, void *context)
{
    struct referee *referee = context;
    referee->asked_by = executor;
    referee->function = async_task_function(task);
    referee->thread_id = gettid();
    if (referee->verdict == RUN)
        async_task_run(task);
    else if (referee->verdict == REJECT)
        async_task_reject(task);
    else if (referee->verdict == FORWARD)
        async_task_forward(task, async_executor_find("back"));
    else if (referee->verdict == KEEP)
        referee->kept = task;
    return referee->verdict != DECLINE;
}

TEST(a_rejection_callback_can_decline_run_reject_forward_or_keep_the_call)
{
    struct referee referee = {.verdict = DECLINE};
    struct async_config config = pool_of(1, 1, 1, ASYNC_POLICY_CALLBACK);
    config.rejection_policy[1] = ASYNC_POLICY_DISCARD;
    config.on_rejection = judge;
    config.context = &referee;
    async_executor *pool = use(config);
    saturate();
    CHECK(referee.asked_by == NULL);

    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_EDISCARDED);
    CHECK(referee.asked_by == pool);
    CHECK_TEXT(referee.function, "consume");
    CHECK_EQ(referee.thread_id, gettid());
    referee.verdict = RUN;
    CHECK_GIVES(run_async(thread_id, NULL), gettid());
    referee.verdict = REJECT;
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_EREJECTED);
    referee.verdict = FORWARD;
    CHECK_TEXT(place_of(where_async()).executor, "back");
    referee.verdict = KEEP;
    ASYNC_FUTURE(int) later = twice_async(4);
    CHECK(!async_is_done(later));
    async_task_run(referee.kept);
    CHECK_GIVES(later, 8);
    gate_open(&gate);
    CHECK_EQ(async_shutdown(), 0);
}

TEST(unlike_jdk_a_stage_is_queued_past_capacity_and_not_rejected)
{
    start_saturated("abort");
    ASYNC_FUTURE(void) first = note_then(async_completed(char, '1'));
    ASYNC_FUTURE(void) second = note_then(async_completed(char, '2'));
    CHECK_EQ(stats_of("default").queued, 3);
    gate_open(&gate);
    CHECK_ENDS(first, 0);
    CHECK_ENDS(second, 0);
    CHECK_TEXT(notes(), "q12");
}

TEST(cancelled_calls_give_up_their_places_and_the_rest_keep_their_order)
{
    start("[default]\ntype=single\nqueue-capacity=30\nrejection-policy=abort\n");
    occupy(1);
    int refused = 0;
    for (int letter = 'a'; letter <= 'z'; letter++) {
        note((char)letter);
        for (int i = 0; i < SCALED(6000); i++) {
            ASYNC_FUTURE(int) call = twice_async(i);
            (void)async_cancel(call);
            refused += outcome(call) != ASYNC_ECANCELLED;
        }
    }
    CHECK_EQ(refused, 0);
    CHECK_EQ(stats_of("default").queued, 26);
    gate_open(&gate);
    async_shutdown();
    CHECK_TEXT(notes(), "abcdefghijklmnopqrstuvwxyz");
}
