/*
 * What a drain gives up on. Its times of grace are seconds long, so each test sets up many cases,
 * each on executors of its own, and ends them all with one drain.
 */
#include "capture.h"
#include "fixture.h"

enum {
    MOST_EXECUTORS = 96
};

static async_executor *executors[MOST_EXECUTORS];
static size_t executor_count;

static async_executor *keep(async_executor *executor)
{
    if (!executor || executor_count == MOST_EXECUTORS)
        abort();
    return executors[executor_count++] = executor;
}

static async_executor *fresh(struct async_config config)
{
    char name[16];
    (void)snprintf(name, sizeof name, "case%zu", executor_count);
    return keep(async_executor_create(name, &config));
}

static async_executor *fresh_pool(unsigned threads)
{
    return fresh(pool_of(threads, threads, 100, ASYNC_POLICY_BLOCK));
}

static void destroy_executors(void)
{
    while (executor_count)
        CHECK_EQ(async_executor_destroy(executors[--executor_count]), 0);
}

/* Shuts down, and returns what that wrote to stderr. The caller frees it. */
static char *shut_down(int expected)
{
    capture_stderr();
    int code = async_shutdown();
    char *text = captured_stderr();
    CHECK_EQ(code, expected);
    return text;
}

static void stay_at_gate(int *result, void *unused)
{
    (void)unused;
    *result = hold_direct(1);
}

/* Returns once the call is running. It goes on until `gate` opens. */
static ASYNC_FUTURE(int) stuck_on(async_executor *executor)
{
    size_t before = gate_arrivals(&gate);
    ASYNC_FUTURE(int) call = async_submit(executor, int, stay_at_gate, NULL);
    gate_await(&gate, before + 1);
    return call;
}

static ASYNC_FUTURE(int) straggler_on(async_executor *executor)
{
    ASYNC_FUTURE(int) call = stuck_on(executor);
    CHECK(!async_cancel(call));
    return call;
}

static void await_future(int *result, void *future)
{
    *result = take_future(future);
}

/* Returns once the body has begun. */
static ASYNC_FUTURE(int) waiter_on(async_executor *executor, ASYNC_FUTURE(int) future)
{
    size_t before = gate_arrivals(&gate);
    ASYNC_FUTURE(int) call = async_submit(executor, int, await_future, future);
    gate_await(&gate, before + 1);
    return call;
}

/* The ways to wait. Each takes a future, and returns one that cannot settle before it. */

static ASYNC_FUTURE(int) directly(ASYNC_FUTURE(int) future)
{
    return future;
}

static ASYNC_FUTURE(int) through_stages(ASYNC_FUTURE(int) future)
{
    for (int i = 0; i < 100; i++)
        future = async_then(future, i % 2 ? NULL : async_executor_find("back"), int, add_one, NULL);
    return future;
}

static void after_void(int *result, const void *nothing, void *unused)
{
    (void)nothing;
    give_answer(result, unused);
}

static ASYNC_FUTURE(int) through_all(ASYNC_FUTURE(int) future)
{
    ASYNC_FUTURE(int) inputs[] = {twice_async(1), future};
    return async_then(async_all(inputs, 2), NULL, int, after_void, NULL);
}

static ASYNC_FUTURE(int) through_any(ASYNC_FUTURE(int) future)
{
    ASYNC_FUTURE(int) inputs[] = {twice_then(async_retain(future)), future};
    return async_any(inputs, 2);
}

static ASYNC_FUTURE(int) through_as_completed(ASYNC_FUTURE(int) future)
{
    ASYNC_FUTURE(int) inputs[] = {twice_async(1), future};
    async_as_completed(inputs, 2);
    async_release(inputs[0]);
    return inputs[1];
}

static ASYNC_FUTURE(int) through_scopes(ASYNC_FUTURE(int) future)
{
    async_scope *outer = async_scope_open(ASYNC_FOREVER), *inner = async_scope_open(ASYNC_FOREVER);
    async_release(twice_then(future));
    async_release(async_scope_close(inner));
    return async_then(async_scope_close(outer), NULL, int, after_void, NULL);
}

static ASYNC_FUTURE(int) through_another_waiter(ASYNC_FUTURE(int) future)
{
    return twice_then(waiter_on(fresh_pool(1), future));
}

static ASYNC_FUTURE(int) (*const ways[])(ASYNC_FUTURE(int) future) = {
    directly,       through_stages,        through_all, through_any, through_as_completed,
    through_scopes, through_another_waiter};

/* A thread of the program's that runs one call for an executor that has no threads. */
struct guest {
    async_executor *executor;
    ASYNC_FUTURE(int) awaited;
    pthread_t thread;
    int value;
};

static void *run_as_guest(void *argument)
{
    struct guest *guest = argument;
    ASYNC_FUTURE(int) call = async_submit(guest->executor, int, await_future, guest->awaited);
    async_loop_run(guest->executor);
    guest->value = outcome(call);
    return NULL;
}

static bool run_at_once(async_task *task, void *unused)
{
    (void)unused;
    async_task_run(task);
    return true;
}

enum {
    GUESTS = 3
};

/* Bodies that wait for `future` in every way, and on every kind of executor. */
struct waiters {
    ASYNC_FUTURE(int) calls[COUNT(ways) + KINDS];
    struct guest guests[GUESTS];
};

static void start_waiters(struct waiters *waiters, ASYNC_FUTURE(int) future)
{
    for (size_t i = 0; i < COUNT(ways); i++)
        waiters->calls[i] = waiter_on(fresh_pool(2), ways[i](async_retain(future)));
    for (size_t i = 0; i < KINDS; i++)
        waiters->calls[COUNT(ways) + i] =
            waiter_on(fresh(kind_at(i).config), twice_then(async_retain(future)));
    async_executor *hosts[GUESTS] = {fresh(async_config_of(ASYNC_TYPE_SYNC)),
                                     keep(async_loop_open("loop")),
                                     keep(async_executor_register("own", run_at_once, NULL))};
    for (size_t i = 0; i < GUESTS; i++) {
        size_t before = gate_arrivals(&gate);
        struct guest *guest = &waiters->guests[i];
        *guest = (struct guest){.executor = hosts[i], .awaited = twice_then(async_retain(future))};
        guest->thread = spawn(run_as_guest, guest);
        gate_await(&gate, before + 1);
    }
}

/* Returns how many of them got ASYNC_ESHUTDOWN. */
static size_t end_waiters(struct waiters *waiters)
{
    size_t failed = 0;
    for (size_t i = 0; i < COUNT(waiters->calls); i++)
        failed += outcome(waiters->calls[i]) == ASYNC_ESHUTDOWN;
    for (size_t i = 0; i < GUESTS; i++) {
        pthread_join(waiters->guests[i].thread, NULL);
        failed += waiters->guests[i].value == ASYNC_ESHUTDOWN;
    }
    return failed;
}

/* Its pool has no other thread, so it lends its place to the call that it then times out. */
static void time_out_a_borrower(int *result, void *unused)
{
    size_t before = gate_arrivals(&gate);
    ASYNC_FUTURE(int) call = async_submit(async_current_executor(), int, stay_at_gate, unused);
    while (gate_arrivals(&gate) == before)
        (void)async_get_timed(call, NULL, async_millis(1));
    *result = outcome(async_timeout(call, async_millis(1)));
}

static void call_and_wait(int *result, void *executor)
{
    *result = outcome(async_submit(executor, int, give_answer, NULL));
}

static void call_then_stay(int *result, void *call)
{
    await_cancel_direct(0);
    *(ASYNC_FUTURE(int) *)call = async_submit(async_current_executor(), int, give_answer, NULL);
    stay_at_gate(result, NULL);
}

static void *open_counted(void *unused)
{
    (void)unused;
    return counted_new(1);
}

static void close_counted(void *counted, void *unused)
{
    (void)unused;
    counted_release(counted);
}

static const struct async_resource connection = {"a connection", open_counted, close_counted, NULL};

static int hold_connection(void *unused)
{
    (void)unused;
    const struct counted *counted = async_resource_get(&connection);
    hold_direct(0);
    return counted_value(counted);
}

static void loop_until_gate_opens(int *result, void *other_gate)
{
    *result = async_await_shutdown_request(ASYNC_FOREVER);
    gate_pass(other_gate);
}

/* Opens the gate once the drain, whose stderr is being captured, has said that it is waiting. */
static void *open_after_notice(void *other_gate)
{
    static char text[1 << 16];
    for (ssize_t length = 0; !strstr(text, "async_shutdown_requested()"); sleep_micros(1000)) {
        length = pread(STDERR_FILENO, text, sizeof text - 1, 0);
        text[length > 0 ? length : 0] = '\0';
    }
    gate_open(other_gate);
    return NULL;
}

TEST(a_drain_names_and_leaves_cancelled_calls_and_whatever_waits_for_them)
{
    start("[default]\ncore-pool-size=4\nmax-pool-size=4\n");
    ASYNC_FUTURE(int) named = run_async(hold_connection, NULL);
    gate_await(&gate, 1);
    async_cancel(named);
    struct waiters waiters;
    start_waiters(&waiters, named);

    CHECK_GIVES(async_submit(fresh_pool(1), int, time_out_a_borrower, NULL), ASYNC_ETIMEOUT);

    async_executor *stopped = fresh_pool(1);
    ASYNC_FUTURE(int) behind_stopped = waiter_on(fresh_pool(1), twice_then(stuck_on(stopped)));
    async_executor_stop(stopped);

    /* Every thread is taken, so each call is queued, or its caller waits for room. */
    async_executor *full[KINDS + 2], *callers = fresh_pool(COUNT(full));
    struct async_config configs[COUNT(full)];
    ASYNC_FUTURE(int) behind[COUNT(full)];
    for (size_t i = 0; i < KINDS; i++)
        configs[i] = kind_at(i).config;
    configs[KINDS] = pool_of(1, 1, 0, ASYNC_POLICY_BLOCK);
    configs[KINDS + 1] = pool_of(2, 2, 4, ASYNC_POLICY_BLOCK);
    for (size_t i = 0; i < COUNT(full); i++) {
        configs[i].rejection_policy[0] = ASYNC_POLICY_BLOCK;
        full[i] = fresh(configs[i]);
        for (unsigned thread = 0; thread < configs[i].max_pool_size; thread++)
            async_release(straggler_on(full[i]));
    }
    configs[KINDS + 1].core_pool_size = 0; /* as after a burst */
    CHECK_EQ(async_executor_configure(full[KINDS + 1], &configs[KINDS + 1]), 0);
    for (size_t i = 0; i < COUNT(full); i++)
        behind[i] = async_submit(callers, int, call_and_wait, full[i]);

    /* This call is in a worker's deque, not in the pool's queue. */
    async_executor *steal = fresh(kind_at(KINDS - 2).config);
    async_release(straggler_on(steal));
    ASYNC_FUTURE(int) in_deque = NULL;
    size_t before = gate_arrivals(&gate);
    ASYNC_FUTURE(int) maker = async_submit(steal, int, call_then_stay, &in_deque);
    gate_await(&gate, before + 1);
    async_cancel(maker);
    gate_await(&gate, before + 2);

    /* This one was never cancelled, so the drain waits for it, and for its waiter. */
    struct gate late = GATE;
    async_executor *patient = create("patient", pool_of(2, 2, 4, ASYNC_POLICY_BLOCK));
    ASYNC_FUTURE(int)
    racers[] = {async_retain(named), async_submit(patient, int, loop_until_gate_opens, &late)};
    ASYNC_FUTURE(int) raced = waiter_on(fresh_pool(1), async_any(racers, 2));

    capture_stderr();
    pthread_t opener = spawn(open_after_notice, &late);
    int code = async_shutdown();
    pthread_join(opener, NULL);
    char *text = captured_stderr();
    CHECK_EQ(code, ASYNC_ETIMEOUT);
    CHECK_CONTAINS(text, "calls that were cancelled or timed out, but have not returned\n");
    CHECK_CONTAINS(text, "  running: 1 x run\n");
    CHECK_CONTAINS(text, "no longer waiting for the stopped executor");
    CHECK_CONTAINS(text, "still waiting for executor \"patient\"");
    CHECK_CONTAINS(text, "patient-1: running async_submit");
    free(text);
    CHECK(async_is_done(raced) && async_is_done(in_deque) && !async_is_done(named));
    CHECK_GIVES(raced, 0);
    CHECK_GIVES(in_deque, 42);
    CHECK_EQ(counted_alive(), 1);
    for (size_t i = 0; i < COUNT(full); i++) {
        label("behind executor %zu", i);
        CHECK(async_is_done(behind[i]));
        CHECK_GIVES(behind[i], configs[i].max_pool_size > 1 ? 42 : ASYNC_ESHUTDOWN);
        CHECK_EQ(async_executor_config(full[i]).core_pool_size, configs[i].core_pool_size);
        CHECK_EQ(async_executor_config(full[i]).max_pool_size, configs[i].max_pool_size);
    }
    label("afterwards");

    CHECK_GIVES(twice_async(21), 42);
    gate_open(&gate);
    CHECK_GIVES(named, 1);
    CHECK_GIVES(maker, 1);
    CHECK_GIVES(behind_stopped, 2);
    CHECK_EQ(end_waiters(&waiters), 0);
    destroy_executors(); /* which waits for the calls that were left, as a second drain would not */
    CHECK_EQ(async_shutdown(), 0);
}

static ASYNC_FUTURE(int) hand_back(void *future)
{
    return future;
}

static ASYNC_FUTURE(int) hand_back_in_stage(const int *value, void *future)
{
    (void)value;
    return future;
}

/* A call on the executor whose body returns the future. */
static ASYNC_FUTURE(int) returned_on(async_executor *executor, ASYNC_FUTURE(int) future)
{
    return async_compose(async_completed(int, 0), executor, int, hand_back_in_stage, future);
}

static void *use_connection_then_stay(void *sync)
{
    async_set_default_executor(sync);
    (void)outcome(run_async(hold_connection, NULL));
    gate_arrive(&gate);
    AWAIT(ticks());
    return NULL;
}

TEST(a_call_whose_returned_promise_stays_pending_fails_and_frees_whatever_waits_for_it)
{
    gate_open(&gate);
    pthread_t thread = spawn(use_connection_then_stay, fresh(async_config_of(ASYNC_TYPE_SYNC)));
    gate_await(&gate, 2);
    async_set_default_executor(NULL);

    ASYNC_FUTURE(int) promise = async_promise(int), unread = async_promise(int);
    ASYNC_FUTURE(int) call = run_later_async(hand_back, async_retain(promise));
    async_release(run_later_async(hand_back, async_retain(unread)));
    struct waiters waiters;
    start_waiters(&waiters, call);
    async_executor *single = fresh(async_config_of(ASYNC_TYPE_SINGLE));
    async_release(waiter_on(single, async_retain(call)));
    ASYNC_FUTURE(int) queued = async_submit(single, int, give_answer, NULL);
    /* One caller waits for a call that is queued behind such waiters, and the other for room. */
    async_executor *callers = fresh_pool(2), *full = fresh(pool_of(2, 2, 1, ASYNC_POLICY_BLOCK));
    ASYNC_FUTURE(int) behind[2];
    for (size_t i = 0; i < 2; i++)
        async_release(waiter_on(full, async_retain(call)));
    for (size_t i = 0; i < COUNT(behind); i++)
        behind[i] = async_submit(callers, int, call_and_wait, full);

    char *text = shut_down(ASYNC_ETIMEOUT);
    CHECK_CONTAINS(text, "no longer waiting for the futures that these calls returned\n"
                         "  pending: 2 x run_later\n");
    free(text);
    for (size_t i = 0; i < COUNT(waiters.calls); i++)
        CHECK(async_is_done(waiters.calls[i]));
    CHECK(end_waiters(&waiters) >= KINDS + GUESTS);
    CHECK(async_is_done(queued));
    CHECK_GIVES(queued, 42);
    for (size_t i = 0; i < COUNT(behind); i++)
        CHECK_GIVES(behind[i], 42);
    CHECK_CONTAINS(async_error_message(call),
                   "the future that run_later returned was still pending");
    CHECK_ENDS(call, ASYNC_ESHUTDOWN);
    CHECK_UNCAUGHT(1);
    CHECK_EQ(uncaught_await(0).code, ASYNC_ESHUTDOWN);
    CHECK_TEXT(uncaught_await(0).function, "run_later");
    /* No call was left running, so the other thread's connection has been closed. */
    CHECK_EQ(counted_alive(), 0);
    tick_direct();
    pthread_join(thread, NULL);

    CHECK(async_complete(promise, 1));
    async_release(promise);
    async_release(unread);
    destroy_executors();
}

static async_executor *fresh_with_limit(async_duration limit)
{
    struct async_config config = pool_of(1, 1, 4, ASYNC_POLICY_BLOCK);
    config.await_termination = limit;
    return fresh(config);
}

TEST(await_termination_bounds_the_wait_for_a_returned_future_which_is_then_cancelled)
{
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    async_executor *pool = fresh_with_limit(async_millis(20));
    ASYNC_FUTURE(int) input = async_then(async_readable(ends[0]), NULL, int, after_void, NULL);
    ASYNC_FUTURE(int) call = returned_on(pool, input);
    CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
    int64_t began = now_ns();
    free(shut_down(ASYNC_ETIMEOUT));
    CHECK(now_ns() - began >= async_millis(20).ns);
    CHECK_ENDS(call, ASYNC_ESHUTDOWN);
    close(ends[0]);
    close(ends[1]);
    destroy_executors();
}

static void *complete_during_drain(void *promise)
{
    (void)async_await_shutdown_request(ASYNC_FOREVER);
    watch_a_moment();
    async_complete((ASYNC_FUTURE(int))promise, 1);
    return NULL;
}

static void add_one_slowly(int *result, const int *value, void *unused)
{
    watch_a_moment();
    add_one(result, value, unused);
}

static void write_during_drain(void *descriptor)
{
    (void)async_await_shutdown_request(ASYNC_FOREVER);
    (void)!write(*(int *)descriptor, "", 1);
}

TEST(a_drain_waits_for_a_returned_promise_and_for_the_stages_of_its_call)
{
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    async_executor *pool = fresh_with_limit(HOUR);
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) call = returned_on(pool, async_retain(promise));
    ASYNC_FUTURE(int) last = twice_then(async_then(call, NULL, int, add_one_slowly, NULL));
    ASYNC_FUTURE(int)
    io = twice_then(
        returned_on(pool, async_then(async_readable(ends[0]), NULL, int, after_void, NULL)));
    async_execute(fresh_pool(1), write_during_drain, &ends[1]);
    pthread_t thread = spawn(complete_during_drain, promise);
    free(shut_down(0));
    CHECK(async_is_done(last) && async_is_done(io));
    CHECK_GIVES(last, 4);
    CHECK_GIVES(io, 84);
    pthread_join(thread, NULL);
    async_release(promise);
    close(ends[0]);
    close(ends[1]);
    destroy_executors();
}

/* The stages go from a later executor to an earlier one, so a round can find each of them idle. */
TEST(a_returned_future_that_only_needs_other_calls_is_not_given_up_on)
{
    async_executor *maker = fresh_with_limit(async_millis(1)),
                   *pools[] = {fresh_pool(1), fresh_pool(1)};
    ASYNC_FUTURE(int) chain = async_submit(pools[1], int, loop_until_gate_opens, &gate);
    gate_open(&gate);
    for (int i = 0; i < 4; i++)
        chain = async_then(chain, pools[i % 2], int, add_one_slowly, NULL);
    ASYNC_FUTURE(int) call = returned_on(maker, chain);
    CHECK_EQ(async_executor_await_idle(maker, ASYNC_FOREVER), 0);
    free(shut_down(0));
    CHECK_GIVES(call, 4);
    destroy_executors();
}

static int await_request(void *unused)
{
    (void)unused;
    bool early = async_shutdown_requested() ||
                 async_await_shutdown_request(async_micros(100)) != ASYNC_ETIMEOUT;
    gate_arrive(&gate);
    int code = async_await_shutdown_request(ASYNC_FOREVER);
    return early ? EINVAL : code ? code : async_shutdown_requested();
}

TEST(a_body_hears_of_a_drain_or_of_the_end_of_its_own_executor)
{
    for (size_t i = 0; i < 4 * (size_t)KINDS; i++, reset()) {
        async_executor *pool = use_kind(i / 4, 0);
        ASYNC_FUTURE(int) call = run_async(await_request, NULL);
        gate_await(&gate, 1);
        if (i % 4 == 0)
            CHECK_EQ(async_shutdown(), 0);
        else if (i % 4 == 1)
            async_executor_shutdown(pool);
        else if (i % 4 == 2)
            async_executor_stop(pool);
        else
            async_cancel(call);
        CHECK_GIVES(call, i % 4 == 3 ? ASYNC_ECANCELLED : true);
        CHECK(!async_shutdown_requested());
    }
}
