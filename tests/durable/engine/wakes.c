/* Nothing that is ready waits for a tick. These tests have none, so they would hang. */
#include "fixture.h"

#include "engine/claims.h"
#include "engine/record.h"
#include "wrap.h"

#include <string.h>

static struct gate *gate;
static atomic_bool ends_in_mid_turn, refuses_once;
static atomic_uint times_asked;

static int first_waits(int n)
{
    if (n == 1)
        gate_pass(gate);
    bodies_run++;
    return value_of(n);
}

static bool has_ended_run(struct engine *engine)
{
    engine_lock(engine);
    bool has_one = !TAILQ_EMPTY(&engine->runs->ended);
    engine_unlock(engine);
    return has_one;
}

/* A turn calls this after it has decided how much to claim. */
WRAP(struct ending *, async__record_plan, struct engine *engine, struct run_list *ended)
{
    if (engine == jobs_engine() && atomic_exchange(&ends_in_mid_turn, false)) {
        gate_open(gate);
        AWAIT(has_ended_run(engine));
    }
    return real_async__record_plan(engine, ended);
}

TEST(a_run_that_ends_while_a_turn_is_planned_makes_room)
{
    static struct gate first = GATE;
    gate = &first;
    start_still("pool-size = 2", "");
    set_body(first_waits);
    limited_fire(1);
    gate_await(gate, 1);
    ends_in_mid_turn = true;
    CHECK_GIVES(limited_async(2), value_of(2));
}

/* As if a pause of the runtime ended, and woke the engine, just after the engine had seen it. */
WRAP(bool, async_provider_may_take, async_executor *executor)
{
    struct engine *engine = jobs_engine();
    if (!engine || executor != engine->executor)
        return real_async_provider_may_take(executor);
    times_asked++;
    if (!atomic_exchange(&refuses_once, false))
        return real_async_provider_may_take(executor);
    times_asked = 0;
    engine_wake(engine);
    return false;
}

TEST(a_wake_while_the_engine_reads_its_orders_is_not_lost)
{
    start_still("", "");
    refuses_once = true;
    engine_wake(jobs_engine());
    AWAIT(!refuses_once && times_asked);
    insert_call("jobs", "plain", 1, 0);
    ring_bell();
    AWAIT(calls_in_state("succeeded"));
    CHECK_EQ(bodies_run, 1);
}

static atomic_bool was_refused, jobs_is_away;

static enum store_status note_refusal(const struct use *use)
{
    bool is_jobs = strcmp(use->executor, "jobs") == 0;
    if (is_jobs && use->step == STEP_COMMITTED && use->turn->work && !use->turn->work->wanted)
        was_refused = true;
    return is_jobs && jobs_is_away ? STORE_AWAY : STORE_OK;
}

/* Afterwards "more" is running a call that waits at the gate, and "jobs" waits to run a suspect. */
static void reserve_process(struct gate *held)
{
    gate = held;
    start_still("", "pool-size = 2");
    set_body(first_waits);
    other_fire(1);
    gate_await(gate, 1);
    was_refused = jobs_is_away = false;
    faulty_hook(note_refusal);
    insert_call("jobs", "plain", 2, 4);
    ring_bell();
    AWAIT(was_refused);
}

TEST(a_suspect_runs_when_the_others_end_and_then_they_go_on)
{
    static struct gate held = GATE;
    reserve_process(&held);
    ASYNC_FUTURE(int) later = other_async(3);
    CHECK_EQ(calls_in_state("ready"), 2);
    gate_open(&held);
    CHECK_GIVES(later, value_of(3));
    CHECK_EQ(calls_in_state("succeeded"), 3);
}

TEST(an_engine_whose_store_is_away_does_not_keep_the_process_reserved)
{
    static struct gate held = GATE;
    reserve_process(&held);
    jobs_is_away = true;
    CHECK_GIVES(other_async(3), value_of(3));
    gate_open(&held);
}

static enum store_status lock_for_writing(const struct use *use)
{
    if (use->step != STEP_BEGIN)
        return STORE_OK;
    sleep_micros(2000);
    return STORE_BUSY;
}

TEST(reads_go_on_while_the_store_is_locked)
{
    start_still("", "");
    ASYNC_FUTURE(int) call = plain_after(async_seconds(3600), 1);
    faulty_hook(lock_for_writing);
    unsigned tries = faulty_count(STEP_BEGIN);
    ring_bell();
    AWAIT(faulty_count(STEP_BEGIN) > tries + 1);
    enum async_call_state state;
    CHECK_EQ(async_call_state_of(async_executor_find("jobs"), async_id_of(call), &state), 0);
    CHECK_EQ(state, ASYNC_CALL_PENDING);
    sql("UPDATE asyncgen_calls SET state = 'cancelled'");
    ring_bell();
    CHECK_ENDS(call, ASYNC_ECANCELLED);
}

static const char *stream_function;
static atomic_int streamed, pauses;
static atomic_bool stream_has_ended;

/* Stores one more call after each turn, as a producer that is as quick as the worker would. */
static enum store_status feed_stream(const struct use *use)
{
    if (use->step != STEP_COMMITTED || strcmp(use->executor, "jobs") != 0 || stream_has_ended)
        return STORE_OK;
    pauses += jobs_engine()->claims->paused_until != 0;
    stream_has_ended = pauses >= 3 || (streamed >= 50 && strcmp(stream_function, "silent") != 0);
    if (!stream_has_ended)
        insert_call("jobs", stream_function, ++streamed, 0);
    return STORE_OK;
}

static void run_stream(const char *function)
{
    start_still("pool-size = 2", "");
    stream_function = function;
    streamed = 1;
    pauses = 0;
    stream_has_ended = false;
    insert_call("jobs", function, 1, 0);
    faulty_hook(feed_stream);
    ring_bell();
    AWAIT(stream_has_ended && calls_in_state("succeeded") == streamed);
    CHECK_EQ(bodies_run, streamed);
}

TEST(a_worker_pauses_in_a_stream_of_void_calls_and_then_goes_on)
{
    run_stream("silent");
    CHECK_EQ(pauses, 3);
}

TEST(a_worker_does_not_pause_between_calls_that_have_results)
{
    run_stream("plain");
    CHECK_EQ(pauses, 0);
}

static int wait_for_child(int n)
{
    const struct run *run = async__current_run();
    if (n)
        REQUIRE(outcome(plain_async(n - 1)) == value_of(n - 1));
    return run && run == async__current_run() ? value_of(n) : -1;
}

TEST(a_body_is_still_known_after_it_has_run_another_while_waiting)
{
    start_still("", "");
    set_body(wait_for_child);
    CHECK_GIVES(plain_async(3), value_of(3));
}
