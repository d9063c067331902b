/* The ways in which a blocked body hears that it should stop. */
#include "forks.async.h"
#include "stopping.h"

#include <poll.h>

static bool is_readable(int descriptor, int milliseconds)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, milliseconds) == 1;
}

/* Each listener arrives at `gate`, and ticks once it has heard. */
static int poll_until_stopped(void *unused)
{
    (void)unused;
    int descriptor = async_cancel_fd();
    bool quiet = descriptor >= 0 && !is_readable(descriptor, 0);
    gate_arrive(&gate);
    if (quiet && is_readable(descriptor, -1) && async_cancel_fd() == descriptor)
        tick_direct();
    return 0;
}

static void count_down(void *latch)
{
    latch_count_down(latch);
}

static int wait_for_callback(void *unused)
{
    (void)unused;
    struct latch called = LATCH(1);
    int code = async_on_cancel(count_down, &called);
    gate_arrive(&gate);
    latch_wait(&called);
    async_off_cancel(count_down, &called);
    tick_direct();
    return code;
}

static int wait_for_no_time_left(void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    AWAIT(async_cancel_requested());
    if (async_time_left().ns == 0)
        tick_direct();
    return 0;
}

static job *listeners[] = {sleep_until_stopped, poll_until_stopped, wait_for_callback,
                           wait_for_no_time_left};

enum cause {
    BY_CALL,
    BY_SCOPE,
    BY_TIMEOUT,
    BY_EXECUTOR,
    CAUSES
};

static int listen_here(void *listener)
{
    return (*(job **)listener)(NULL);
}

TEST(a_body_hears_of_a_stop_in_every_way_and_for_every_cause)
{
    for (size_t i = 0; i < COUNT(listeners) * CAUSES; i++, reset()) {
        enum cause cause = (enum cause)(i % CAUSES);
        label("listener %zu, cause %d", i / CAUSES, (int)cause);
        async_executor *pool = use_one_thread();
        async_scope *scope = cause == BY_SCOPE ? async_scope_open(ASYNC_FOREVER) : NULL;
        ASYNC_FUTURE(int) call = run_async(listen_here, &listeners[i / CAUSES]);
        gate_await(&gate, 1);
        CHECK_EQ(ticks(), 0);
        if (cause == BY_CALL)
            CHECK(!async_cancel(call));
        else if (cause == BY_SCOPE)
            CHECK_CANCELS(async_scope_close(scope));
        else if (cause == BY_TIMEOUT)
            call = async_timeout(call, async_millis(1));
        else
            (void)async_executor_stop(pool);
        CHECK_ENDS(call, cause == BY_TIMEOUT ? ASYNC_ETIMEOUT : 0);
        CHECK_EQ(ticks(), 1);
    }
}

/* The join comes only after a thief has started the fork. */
static int listen_in_a_fork(void *listener)
{
    struct stolen_frame frame;
    stolen_fork(&frame, listen_here, listener);
    gate_await(&gate, 1);
    return stolen_join(&frame);
}

TEST(a_stolen_fork_hears_of_the_stop_of_its_root)
{
    for (size_t i = 0; i < COUNT(listeners) * 2; i++, reset()) {
        label("case %zu", i);
        async_scope *scope = i % 2 ? async_scope_open(ASYNC_FOREVER) : NULL;
        ASYNC_FUTURE(int) root = stolen_async(listen_in_a_fork, &listeners[i / 2]);
        gate_await(&gate, 1);
        if (scope)
            CHECK_CANCELS(async_scope_close(scope));
        else
            CHECK(!async_cancel(root));
        (void)async_take(root, NULL);
        CHECK_EQ(ticks(), 1);
    }
}

TEST(a_thread_hears_of_the_deadline_of_its_own_scope)
{
    async_scope *scope = async_scope_open(MOMENT);
    int descriptor = async_cancel_fd();
    CHECK_EQ(async_sleep(HOUR), ASYNC_ECANCELLED);
    CHECK(is_readable(descriptor, -1));
    CHECK_EQ(async_time_left().ns, 0);
    CHECK_EQ(async_sleep(HOUR), ASYNC_ECANCELLED);
    CHECK_EQ(async_on_cancel(tick_once, NULL), 0);
    CHECK_EQ(ticks(), 1);
    CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
}

TEST(code_that_nothing_can_stop_hears_nothing)
{
    int64_t began = now_ns();
    CHECK_EQ(async_sleep(MOMENT), 0);
    CHECK(now_ns() - began >= MOMENT.ns);
    CHECK(async_cancel_fd() >= 0 && !is_readable(async_cancel_fd(), 0));
    CHECK_EQ(async_time_left().ns, ASYNC_FOREVER.ns);
    CHECK_EQ(async_on_cancel(NULL, NULL), ASYNC_EINVAL);
}

static int register_a_callback(void *then_remove)
{
    int code = async_on_cancel(tick_once, NULL);
    if (then_remove) {
        async_off_cancel(tick_once, NULL);
        gate_pass(then_remove);
    }
    return code;
}

TEST(a_cancel_callback_does_not_run_once_it_is_removed_or_its_body_has_returned)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    CHECK_GIVES(run_async(register_a_callback, NULL), 0);
    run_void(register_a_callback, &gate);
    CHECK_EQ(async_on_cancel(tick_once, NULL), 0);
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    gate_await(&gate, 1);
    (void)async_cancel(closed);
    gate_open(&gate);
    CHECK_ENDS(closed, ASYNC_ECANCELLED);
    CHECK_EQ(ticks(), 0);
}

static int return_during_the_callback(void *unused)
{
    int code = async_on_cancel(hold_worker, unused);
    gate_arrive(&gate);
    gate_await(&gate, 2);
    return code;
}

static void *cancel_future(void *future)
{
    (void)async_cancel((ASYNC_FUTURE(int))future);
    return NULL;
}

TEST(a_call_does_not_settle_while_its_cancel_callback_is_running)
{
    ASYNC_FUTURE(int) call = run_async(return_during_the_callback, NULL);
    gate_await(&gate, 1);
    pthread_t thread = spawn(cancel_future, call);
    gate_await(&gate, 2);
    CHECK_EQ(async_get_timed(call, NULL, MOMENT), ASYNC_ETIMEOUT);
    gate_open(&gate);
    pthread_join(thread, NULL);
    CHECK_GIVES(call, 0);
}

static int has_at_most_an_hour(void *a_gate)
{
    gate_pass(a_gate);
    return async_time_left().ns > 0 && async_time_left().ns <= HOUR.ns;
}

TEST(the_time_left_follows_a_timeout_or_a_scope)
{
    ASYNC_FUTURE(int)
    timed = async_timeout(twice_then(run_async(has_at_most_an_hour, &gate)), HOUR);
    gate_open(&gate);
    CHECK_GIVES(timed, 2);
    async_scope *scope = async_scope_open(HOUR);
    CHECK_GIVES(run_async(has_at_most_an_hour, &gate), true);
    CHECK_ENDS(async_scope_close(scope), 0);
    CHECK_GIVES(run_async(has_at_most_an_hour, &gate), false);
}
