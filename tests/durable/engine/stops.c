/* Shutdowns, restarts and pauses that come at awkward moments. */
#include "fixture.h"

#include "capture.h"
#include "engine/request.h"
#include "wrap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static struct gate *gate;

static enum store_status commit_during_shutdown(const struct use *use)
{
    if (use->step == STEP_COMMITTED && use->claimed) {
        gate_arrive(gate);
        AWAIT(async_shutdown_requested());
    }
    return STORE_OK;
}

TEST(a_call_that_is_claimed_as_a_shutdown_begins_is_given_back)
{
    static struct gate claimed = GATE;
    gate = &claimed;
    start_still("", "");
    faulty_hook(commit_during_shutdown);
    insert_call("jobs", "plain", 1, 0);
    ring_bell();
    gate_await(gate, 1);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(bodies_run, 0);
    CHECK_EQ(calls_in_state("ready"), 1);
}

static atomic_bool starts_late;

static struct orders orders_of(struct engine *engine)
{
    engine_lock(engine);
    struct orders orders = engine->orders;
    engine_unlock(engine);
    return orders;
}

/* The drain finds nothing running meanwhile, and goes on to stop the engine. */
WRAP(void, async_run_start, async_executor *executor, struct async_run *run, void *frame)
{
    bool is_late = atomic_exchange(&starts_late, false);
    if (is_late) {
        gate_arrive(gate);
        AWAIT(orders_of(jobs_engine()).stop_began);
    }
    real_async_run_start(executor, run, frame);
    AWAIT(!is_late || async_future_is_done(run->future));
}

TEST(a_run_that_reaches_the_runtime_during_a_shutdown_does_not_start)
{
    static struct gate starting = GATE;
    gate = &starting;
    start_still("", "");
    starts_late = true;
    plain_fire(1);
    gate_await(gate, 1);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(bodies_run, 0);
    CHECK_EQ(calls_in_state("ready"), 1);
}

static int ignore_stop(int n)
{
    gate_pass(gate);
    bodies_run++;
    return n;
}

TEST(a_body_that_will_not_stop_is_given_back_however_short_the_block_timeout)
{
    static struct gate stuck = GATE;
    gate = &stuck;
    prepare("await-termination = 1ms\nblock-timeout = 1us", "");
    set_body(ignore_stop);
    insert_call("jobs", "plain", 1, 0);
    CHECK_EQ(async_init(), 0);
    gate_await(gate, 1);
    capture_stderr();
    int code = async_shutdown();
    free(captured_stderr());
    CHECK_EQ(code, ASYNC_ETIMEOUT);
    AWAIT(calls_in_state("ready"));
    CHECK_EQ(times_said("could not tell"), 0);
    gate_open(gate);
    AWAIT(bodies_run);
}

static bool has_request(struct engine *engine, enum access access)
{
    engine_lock(engine);
    bool has_one = async__requests_are_waiting(engine, access);
    engine_unlock(engine);
    return has_one;
}

static enum store_status hang_until_next_call(const struct use *use)
{
    if (use->step == STEP_BEGIN && strcmp(use->executor, "jobs") == 0 &&
        jobs_engine()->view.is_winding_down)
        AWAIT(has_request(jobs_engine(), ACCESS_WRITE));
    return STORE_OK;
}

static int last_until_shutdown(int n)
{
    if (bodies_run++ == 0)
        async_await_shutdown_request(ASYNC_FOREVER);
    return value_of(n);
}

TEST(a_thread_that_hangs_through_a_restart_does_not_fail_new_futures)
{
    prepare("block-timeout = 1ms", "");
    set_body(last_until_shutdown);
    insert_call("jobs", "plain", 1, 0);
    CHECK_EQ(async_init(), 0);
    AWAIT(bodies_run);
    faulty_hook(hang_until_next_call);
    async_shutdown();
    write_settings("", "");
    CHECK_GIVES(plain_after(async_millis(1), 2), value_of(2));
    CHECK_EQ(calls_in_state("succeeded"), 2);
}

static atomic_bool has_shut_down;
static atomic_uint disconnections;

/* So the engine finds a new request each time that it is about to end. */
static enum store_status disconnect_slowly(const struct use *use)
{
    if (use->step == STEP_DISCONNECT && strcmp(use->executor, "jobs") == 0) {
        disconnections++;
        gate_open(gate);
        AWAIT(has_shut_down || has_request(jobs_engine(), ACCESS_READ));
    }
    return STORE_OK;
}

/* It asks the provider itself, since the runtime's own function could start the runtime again. */
static void *keep_asking(void *unused)
{
    extern const struct async_provider async_durable_executors_need_libasyncgen_durable;
    struct async_store_stats stats;
    struct async_reason reason;
    gate_pass(gate);
    for (unsigned seen = 0; !has_shut_down;) {
        AWAIT(has_shut_down || disconnections > seen);
        seen = disconnections;
        async_durable_executors_need_libasyncgen_durable.count(jobs_engine(), &stats, &reason);
    }
    return unused;
}

TEST(requests_that_keep_coming_do_not_hold_up_a_stop)
{
    static struct gate stopping = GATE;
    gate = &stopping;
    start_still("", "");
    faulty_hook(disconnect_slowly);
    pthread_t asker;
    REQUIRE(pthread_create(&asker, NULL, keep_asking, NULL) == 0);
    int64_t began = now_ns();
    CHECK_EQ(async_shutdown(), 0);
    /* The thread also disconnects whenever it has been idle for a tenth of a second. */
    unsigned so_far = disconnections;
    CHECK(so_far <= 10 + (now_ns() - began) / async_millis(100).ns);
    has_shut_down = true;
    pthread_join(asker, NULL);
}

TEST(futures_are_followed_after_a_pause_for_a_daemon)
{
    start_still("", "");
    ASYNC_FUTURE(int) call = plain_after(async_seconds(3600), 1);
    CHECK_EQ(async_daemon_prepare(ASYNC_FOREVER), 0);
    sql("UPDATE asyncgen_calls SET state = 'ready'");
    CHECK_EQ(async_daemon_resume(), 0);
    CHECK_GIVES(call, value_of(1));
}

/* ThreadSanitizer cannot follow a child that starts threads, if its parent had several. */
#ifndef __SANITIZE_THREAD__
static enum store_status hang(const struct use *use)
{
    if (use->step == STEP_BEGIN && strcmp(use->executor, "jobs") == 0)
        gate_pass(gate);
    return STORE_OK;
}

TEST(a_daemon_keeps_its_futures_although_the_store_hung)
{
    static struct gate hung = GATE;
    gate = &hung;
    start_still("", "");
    ASYNC_FUTURE(int) call = plain_after(async_seconds(3600), 1);
    faulty_hook(hang);
    ring_bell();
    gate_await(gate, 1);
    CHECK_EQ(async_daemon_prepare(ASYNC_FOREVER), 0);
    faulty_hook(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        REQUIRE(async_daemon_resume() == 0);
        REQUIRE(async_cancel(async_find_call(plain, async_id_of(call))));
        _exit(async_get(call, NULL) != ASYNC_ECANCELLED);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    gate_open(gate);
    CHECK_EQ(async_daemon_resume(), 0);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
}
#endif
