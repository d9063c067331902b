/* Event loops: executors that the program runs on its own thread. */
#include "fixture.h"

#include <fcntl.h>
#include <poll.h>

static bool is_readable(async_executor *loop, int timeout_ms)
{
    struct pollfd watched = {.fd = async_loop_fd(loop), .events = POLLIN};
    return poll(&watched, 1, timeout_ms) == 1 && watched.revents == POLLIN;
}

static async_executor *open_as_default(void)
{
    async_executor *loop = async_loop_open("outside");
    if (!loop)
        abort();
    async_set_default_executor(loop);
    return loop;
}

TEST(a_loop_is_readable_while_calls_are_pending_and_runs_them_in_order)
{
    async_executor *loop = open_as_default();
    CHECK(!is_readable(loop, 0));
    CHECK_EQ(async_loop_run(loop), 0);
    note('1');
    note('2');
    ASYNC_FUTURE(struct place) place = where_async();
    CHECK(is_readable(loop, 0));
    CHECK_TEXT(notes(), "");
    CHECK_EQ(async_executor_stats(loop).queued, 3);
    CHECK_EQ(async_loop_run(loop), 3);
    CHECK(!is_readable(loop, 0));
    CHECK_TEXT(notes(), "12");
    CHECK_EQ(place_of(async_retain(place)).thread_id, gettid());
    CHECK_TEXT(place_of(place).executor, "outside");
    CHECK(fcntl(async_loop_fd(loop), F_GETFD) & FD_CLOEXEC);
    async_loop_close(loop);
}

TEST(a_call_made_during_a_run_waits_for_the_next)
{
    async_executor *loop = open_as_default();
    async_release(run_async(call_tick, NULL));
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_EQ(ticks(), 0);
    CHECK(is_readable(loop, 0));
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_EQ(ticks(), 1);
    async_loop_close(loop);
}

TEST(results_and_timers_come_back_on_the_loops_thread)
{
    async_executor *loop = async_loop_open("outside");
    ASYNC_FUTURE(int)
    results[] = {on_outside_then_run(twice_async(1), thread_id, NULL),
                 on_outside_after(async_millis(1), thread_id, NULL)};
    for (size_t ran = 0; ran < COUNT(results); ran += async_loop_run(loop))
        is_readable(loop, -1);
    CHECK_GIVES(results[0], gettid());
    CHECK_GIVES(results[1], gettid());
    async_loop_close(loop);
}

static int send_many(void *unused)
{
    (void)unused;
    for (int i = 0; i < 10000; i++)
        tick();
    return 0;
}

TEST(promise2_a_loop_with_a_short_queue_misses_no_call_and_no_wake_up)
{
    start("[outside]\nqueue-capacity=16\n");
    async_executor *loop = open_as_default();
    ASYNC_FUTURE(int) senders[] = {on_back_async(send_many, NULL), on_back_async(send_many, NULL)};
    size_t ran = 0, most = 0;
    while (ran < 20000) {
        is_readable(loop, -1);
        size_t batch = async_loop_run(loop);
        ran += batch;
        most = batch > most ? batch : most;
    }
    CHECK_EQ(ticks(), 20000);
    CHECK(most <= 16);
    CHECK_ENDS(async_all(senders, 2), 0);
    async_loop_close(loop);
}

TEST(promise6_a_loops_own_thread_never_waits_for_room_in_it)
{
    start("[outside]\nqueue-capacity=1\n");
    async_executor *loop = open_as_default();
    note('1');
    note('2');
    note('3');
    CHECK_EQ(async_loop_run(loop), 3);
    CHECK_TEXT(notes(), "123");
    async_loop_close(loop);
}

static int wait_for_the_loop(void *unused)
{
    return outcome(on_outside_async(answer, unused));
}

TEST(promise6_a_loops_own_thread_gets_edeadlock_for_waiting_on_it)
{
    async_executor *loop = async_loop_open("outside");
    CHECK_EQ(async_loop_run(loop), 0); /* which makes this thread the loop's */
    ASYNC_FUTURE(int) direct = on_outside_async(answer, NULL);
    CHECK_EQ(async_get(direct, NULL), ASYNC_EDEADLOCK);
    ASYNC_FUTURE(int) through_a_pool = on_back_async(wait_for_the_loop, NULL);
    CHECK_EQ(async_get(through_a_pool, NULL), ASYNC_EDEADLOCK);
    CHECK_GIVES(twice_async(2), 4);
    ASYNC_FUTURE(int) from_a_body = on_outside_async(wait_for_the_loop, NULL);
    CHECK_EQ(async_loop_run(loop), 3);
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_GIVES(direct, 42);
    CHECK_GIVES(through_a_pool, 42);
    CHECK_GIVES(from_a_body, ASYNC_EDEADLOCK);
    async_loop_close(loop);
}

TEST(promise1_closing_a_loop_fails_pending_and_later_calls)
{
    async_executor *loop = open_as_default();
    int fd = async_loop_fd(loop);
    ASYNC_FUTURE(int) pending = consume_async(counted_new(1));
    ASYNC_FUTURE(int) stage = twice_then(on_back_async(pass_gate, &gate));
    async_loop_close(loop);
    CHECK_EQ(fcntl(fd, F_GETFD), -1);
    gate_open(&gate);
    CHECK_ENDS(pending, ASYNC_ESHUTDOWN);
    CHECK_ENDS(stage, ASYNC_ESHUTDOWN);
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_ESHUTDOWN);

    loop = open_as_default();
    tick();
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_EQ(ticks(), 1);
    async_loop_close(loop);
}

static int close_the_loop(void *loop)
{
    async_loop_close(loop);
    return 0;
}

TEST(a_loop_can_be_closed_by_one_of_its_calls)
{
    async_executor *loop = open_as_default();
    ASYNC_FUTURE(int) closer = run_async(close_the_loop, loop), behind = twice_async(1);
    async_loop_run(loop);
    CHECK_GIVES(closer, 0);
    CHECK_ENDS(behind, ASYNC_ESHUTDOWN);
}

TEST(a_loop_needs_a_new_or_an_external_name_that_is_not_open)
{
    CHECK(async_loop_open("mail") == NULL);
    CHECK_CONTAINS(async_last_error(), "mail");
    async_executor *loop = async_loop_open("ui");
    CU_ASSERT_PTR_NOT_NULL_FATAL(loop);
    CHECK(async_loop_open("ui") == NULL);
    async_execute(loop, tick_once, NULL);
    CHECK_EQ(async_loop_run(loop), 1);
    async_loop_close(loop);
    CHECK_EQ(async_executor_destroy(loop), 0);
    CHECK(async_executor_find("ui") == NULL);
}

static void *keep_a_stalled_loop(void *unused)
{
    async_executor *loop = async_loop_open("outside");
    gate_pass(&gate);
    async_loop_close(loop);
    return unused;
}

TEST(promise1_a_loop_that_is_not_being_run_does_not_hang_a_drain)
{
    pthread_t owner = spawn(keep_a_stalled_loop, NULL);
    gate_await(&gate, 1);
    ASYNC_FUTURE(int) pending = on_outside_async(answer, NULL);
    ASYNC_FUTURE(int) worker = on_back_async(wait_for_the_loop, NULL);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_ENDS(pending, ASYNC_ESHUTDOWN);
    CHECK_GIVES(worker, ASYNC_ESHUTDOWN);
    gate_open(&gate);
    pthread_join(owner, NULL);
}

TEST(promise1_a_drain_on_the_loops_own_thread_fails_its_calls_and_leaves_it_open)
{
    async_executor *loop = async_loop_open("outside");
    ASYNC_FUTURE(int) worker = on_back_async(wait_for_the_loop, NULL);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_GIVES(worker, ASYNC_ESHUTDOWN);
    ASYNC_FUTURE(int) later = on_outside_async(answer, NULL);
    CHECK(is_readable(loop, 0));
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_GIVES(later, 42);
    async_loop_close(loop);
}

TEST(promise6_the_opener_of_a_loop_that_nobody_runs_gets_edeadlock_in_the_end)
{
    async_executor *loop = async_loop_open("outside");
    ASYNC_FUTURE(int) call = on_outside_async(answer, NULL);
    CHECK_EQ(async_get(call, NULL), ASYNC_EDEADLOCK);
    CHECK_EQ(async_loop_run(loop), 1);
    CHECK_GIVES(call, 42);
    async_loop_close(loop);
}

static void *run_two_calls(void *loop)
{
    size_t ran = async_loop_run(loop);
    gate_arrive(&gate);
    for (; ran < 2; ran += async_loop_run(loop))
        is_readable(loop, -1);
    async_loop_close(loop);
    return NULL;
}

TEST(a_loop_can_be_opened_for_another_thread)
{
    async_executor *loop = async_loop_open("outside");
    ASYNC_FUTURE(int) early = on_outside_async(thread_id, NULL);
    pthread_t runner = spawn(run_two_calls, loop);
    gate_await(&gate, 1);
    int runner_id = outcome(early);
    CHECK(runner_id > 0 && runner_id != gettid());
    CHECK_GIVES(on_outside_async(thread_id, NULL), runner_id);
    pthread_join(runner, NULL);
}

/* Runs the loop "outside", and another after it, and then waits for the first. */
static int run_two_loops_and_wait(void *unused)
{
    async_executor *first = async_loop_open("outside"), *second = async_loop_open("second");
    async_loop_run(first);
    async_loop_run(second);
    int code = wait_for_the_loop(unused);
    async_loop_run(first);
    async_loop_close(first);
    return async_executor_destroy(second) ? 0 : code;
}

TEST(promise6_a_thread_is_known_to_every_loop_that_it_runs)
{
    CHECK_EQ(run_two_loops_and_wait(NULL), ASYNC_EDEADLOCK);
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("on a worker of %s", kind_at(i).name);
        use(kind_at(i).config);
        CHECK_GIVES(run_async(run_two_loops_and_wait, NULL), ASYNC_EDEADLOCK);
    }
}

static void run_the_loop(size_t *ran, const int *value, const struct async_error *error, void *loop)
{
    (void)value, (void)error;
    *ran = async_loop_run(loop);
}

TEST(a_loop_that_is_run_while_it_closes_is_forgotten_all_the_same)
{
    async_executor *loop = async_loop_open("brief");
    ASYNC_FUTURE(size_t)
    stage =
        async_handle(async_submit(loop, int, give_answer, NULL), NULL, size_t, run_the_loop, loop);
    async_loop_close(loop);
    CHECK(async_current_executor() == NULL);
    CHECK_EQ(async_executor_destroy(loop), 0);
    CHECK_ENDS(stage, 0);
}

TEST(promise2_a_loops_opener_can_schedule_any_number_of_calls_before_it_first_runs_the_loop)
{
    async_executor *loop = async_loop_open("later");
    struct async_config config = async_executor_config(loop);
    config.queue_capacity = 4;
    CHECK_EQ(async_executor_configure(loop, &config), 0);
    async_set_default_executor(loop);
    for (size_t i = 1; i <= 20; i++) {
        async_release(tick_after(async_micros(1)));
        AWAIT(async_executor_stats(loop).queued == i);
    }
    while (ticks() < 20)
        async_loop_run(loop);
    async_loop_close(loop);
}
