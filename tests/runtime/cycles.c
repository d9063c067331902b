/* Promise 6 where a wait involves more than calls: promises, time limits, joins and inline stages.
 */
#include "fixture.h"
#include "forks.async.h"

static int wait_for(void *future)
{
    gate_arrive(&gate);
    return async_get((ASYNC_FUTURE(void))future, NULL);
}

static int go_round_then_count_down(void *countdown)
{
    int result = outcome(on_back_async(wait_for_default, NULL));
    async_count_down((ASYNC_FUTURE(void))countdown);
    return result;
}

TEST(promise6_a_worker_that_waits_for_a_promise_does_not_stop_the_rescue_of_another)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (kind_at(i).config.type == ASYNC_TYPE_SINGLE)
            continue;
        label("%s", kind_at(i).name);
        use(kind_at(i).config);
        ASYNC_FUTURE(void) countdown = async_countdown(1);
        ASYNC_FUTURE(int) bystander = run_async(wait_for, countdown);
        gate_await(&gate, 1);
        CHECK_GIVES(run_async(go_round_then_count_down, countdown), 42);
        CHECK_GIVES(bystander, 0);
        async_release(countdown);
    }
}

static int wait_for_default_with_a_limit(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(int) call = twice_async(21);
    int error = async_get_timed(call, NULL, HOUR);
    async_release(call);
    return error;
}

static int wait_for_a_timed_waiter(void *inner_error)
{
    return async_take(on_back_async(wait_for_default_with_a_limit, NULL), (int *)inner_error);
}

TEST(promise6_on_a_cycle_through_single_the_timed_wait_is_the_one_that_fails)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    int inner_error = 0;
    CHECK_GIVES(run_async(wait_for_a_timed_waiter, &inner_error), 0);
    CHECK_EQ(inner_error, ASYNC_EDEADLOCK);
}

static int join_a_waiter(void *unused)
{
    struct stolen_frame frame;
    stolen_fork(&frame, wait_for_default, unused);
    return stolen_join(&frame);
}

TEST(promise6_a_cycle_through_a_join_fails_the_wait_that_can_fail)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    CHECK_GIVES(run_async(join_a_waiter, NULL), ASYNC_EDEADLOCK);
    reset();
    use_one_thread();
    CHECK_GIVES(run_async(join_a_waiter, NULL), 42);
}

static bool forward_to_back(async_executor *executor, async_task *task, void *unused)
{
    (void)executor, (void)unused;
    async_task_forward(task, async_executor_find("back"));
    return true;
}

static int overflow_and_wait(void *unused)
{
    tick();
    return wait_for_default(unused);
}

TEST(promise6_single_can_wait_for_a_call_that_it_forwarded_elsewhere)
{
    start("[back]\ntype=single\n");
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    config.queue_capacity = 1;
    config.rejection_policy[0] = ASYNC_POLICY_CALLBACK;
    config.on_rejection = forward_to_back;
    use(config);
    async_release(on_back_async(pass_gate, &gate));
    ASYNC_FUTURE(int) waiter = run_async(overflow_and_wait, NULL);
    AWAIT(stats_of("back").queued == 1);
    CHECK_EQ(async_get_timed(waiter, NULL, MOMENT), ASYNC_ETIMEOUT);
    gate_open(&gate);
    CHECK_GIVES(waiter, 42);
}

/* The joiner waits for `leaver`, which leaves behind a call that waits for the joiner. */
struct family {
    ASYNC_FUTURE(void) joiner;
    struct latch known, leaver_started;
    bool detached;
};

static void wait_for_the_joiner(void *context)
{
    struct family *family = context;
    latch_wait(&family->known);
    (void)async_get(family->joiner, NULL);
}

static int wait_for_the_joiner_job(void *family)
{
    wait_for_the_joiner(family);
    return 0;
}

static int leaver(void *context)
{
    struct family *family = context;
    if (family->detached)
        async_execute(async_current_executor(), wait_for_the_joiner, family);
    else
        async_release(stolen_async(wait_for_the_joiner_job, family));
    latch_count_down(&family->leaver_started);
    sleep_micros(20000);
    return 42;
}

static int joiner(void *context)
{
    struct family *family = context;
    ASYNC_FUTURE(int) call = stolen_async(leaver, family);
    latch_wait(&family->leaver_started);
    return outcome(call);
}

TEST(promise6_a_joiner_does_not_run_calls_that_the_awaited_one_has_left_behind)
{
    for (int detached = 0; detached <= 1; detached++) {
        struct family family = {NULL, LATCH(1), LATCH(1), detached};
        ASYNC_FUTURE(int) call = stolen_async(joiner, &family);
        family.joiner = async_ignore(async_retain(call));
        latch_count_down(&family.known);
        CHECK_GIVES(call, 42);
        async_shutdown();
        async_release(family.joiner);
    }
}

static void wait_in_stage(int *result, const void *nothing, void *future)
{
    (void)nothing;
    note_direct('(');
    *result = outcome(async_retain(*(ASYNC_FUTURE(int) *)future));
    note_direct(')');
}

TEST(promise6_no_unrelated_inline_stage_runs_on_top_of_a_waiting_one)
{
    ASYNC_FUTURE(void) promise = async_promise(void);
    ASYNC_FUTURE(int) slow = run_async(answer_slowly, NULL);
    ASYNC_FUTURE(int) first = async_then(async_retain(promise), NULL, int, wait_in_stage, &slow);
    ASYNC_FUTURE(int) second = async_then(async_retain(promise), NULL, int, wait_in_stage, &first);
    CHECK(async_complete_void(promise));
    async_release(promise);
    CHECK_GIVES(second, 42);
    CHECK_TEXT(notes(), "()()");
    async_release(first);
    async_release(slow);
}

static void answer_in_stage(int *result, const void *nothing, void *unused)
{
    (void)nothing;
    note_direct('a');
    *result = answer(unused);
}

TEST(promise6_a_waiting_inline_stage_gets_the_later_stages_that_it_needs_fired)
{
    const char *routes[] = {"directly", "through a typed stage", "through a timeout",
                            "through a waiting call"};
    for (size_t i = 0; i < COUNT(routes); i++, reset()) {
        label("%s", routes[i]);
        ASYNC_FUTURE(void) promise = async_promise(void);
        ASYNC_FUTURE(int) needed = NULL;
        ASYNC_FUTURE(int)
        waiter = async_then(async_retain(promise), NULL, int, wait_in_stage, &needed);
        async_release(async_then(async_retain(promise), NULL, void, note_in_stage, "u"));
        needed = async_then(async_retain(promise), NULL, int, answer_in_stage, NULL);
        if (i == 1)
            needed = subtract_then(needed, 0);
        else if (i == 2)
            needed = async_timeout(needed, HOUR);
        else if (i == 3)
            needed = run_async(take_future, needed);
        CHECK(async_complete_void(promise));
        async_release(promise);
        CHECK_GIVES(waiter, 42);
        CHECK_TEXT(notes(), "(a)u");
        async_release(needed);
    }
}

static void submit_note(void *nothing, const void *ignored, void *letter)
{
    (void)nothing, (void)ignored;
    note(*(const char *)letter);
    gate_arrive(&gate);
}

static int hold_until_the_queue_is_full(void *unused)
{
    gate_await(&gate, 1);
    return answer_slowly(unused);
}

TEST(inline_stages_that_wait_for_room_keep_their_order)
{
    static char letters[] = "12345678";
    start("[default]\ntype=single\nqueue-capacity=1\n");
    async_release(run_async(hold_until_the_queue_is_full, NULL));
    ASYNC_FUTURE(void) promise = async_promise(void);
    for (char *letter = letters; *letter; letter++)
        async_release(async_then(async_retain(promise), NULL, void, submit_note, letter));
    CHECK(async_complete_void(promise));
    async_release(promise);
    async_shutdown();
    CHECK_TEXT(notes(), letters);
}

static void destroy_in_stage(int *result, const int *value, void *executor)
{
    (void)value;
    *result = async_executor_destroy(executor);
}

static void await_idle_in_stage(int *result, const int *value, void *executor)
{
    (void)value;
    *result = async_executor_await_idle(executor, ASYNC_FOREVER);
}

TEST(promise6_a_stage_that_a_loops_call_sets_off_cannot_wait_for_that_loop)
{
    async_executor *loop = async_loop_open("brief");
    ASYNC_FUTURE(int) call = async_submit(loop, int, give_answer, NULL);
    ASYNC_FUTURE(int) idle = async_then(async_retain(call), NULL, int, await_idle_in_stage, loop);
    ASYNC_FUTURE(int) destroyed = async_then(call, NULL, int, destroy_in_stage, loop);
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_GIVES(idle, ASYNC_EDEADLOCK);
    CHECK_GIVES(destroyed, ASYNC_EDEADLOCK);
    async_loop_close(loop);
    CHECK_EQ(async_executor_destroy(loop), 0);
}

static int shut_down(void *result)
{
    *(int *)result = async_shutdown();
    return 0;
}

TEST(promise6_a_destructor_cannot_wait_for_the_stop_or_drain_that_runs_it)
{
    int result = 0;
    struct last_words words = {shut_down, &result};
    async_executor *pool = use_one_thread();
    occupy(1);
    async_release(ignore_words_async(&words));
    CHECK_EQ(async_executor_stop(pool), 1);
    CHECK_EQ(result, ASYNC_EDEADLOCK);
    reset();

    result = 0;
    ASYNC_FUTURE(int) distant = ignore_words_after(HOUR, &words);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(result, ASYNC_EDEADLOCK);
    CHECK_ENDS(distant, ASYNC_ESHUTDOWN);
}

TEST(promise6_a_long_chain_behind_a_waiting_inline_stage_gets_fired)
{
    enum {
        STAGES = SCALED(100000)
    };
    ASYNC_FUTURE(void) promise = async_promise(void);
    ASYNC_FUTURE(int) needed = NULL;
    ASYNC_FUTURE(int) waiter = async_then(async_retain(promise), NULL, int, wait_in_stage, &needed);
    ASYNC_FUTURE(int) chain = async_then(async_retain(promise), NULL, int, answer_in_stage, NULL);
    for (int i = 0; i < STAGES; i++)
        chain = async_then(chain, NULL, int, add_one, NULL);
    needed = run_async(take_future, chain);
    CHECK(async_complete_void(promise));
    async_release(promise);
    CHECK_GIVES(waiter, 42 + STAGES);
    async_release(needed);
}

static bool forward_to_default(async_task *task, void *unused)
{
    (void)unused;
    async_task_forward(task, async_executor_find("default"));
    return true;
}

static int wait_for_outside(void *unused)
{
    return outcome(on_outside_async(answer, unused));
}

TEST(promise6_a_call_forwarded_behind_its_own_waiter_gets_run)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct async_config config = kind_at(i).config;
        label("%s", kind_at(i).name);
        config.max_pool_size = 1;
        config.core_pool_size = config.core_pool_size ? 1 : 0;
        use(config);
        CHECK(async_executor_register("outside", forward_to_default, NULL) != NULL);
        CHECK_GIVES(run_async(wait_for_outside, NULL),
                    config.type == ASYNC_TYPE_SINGLE ? ASYNC_EDEADLOCK : 42);
    }
}
