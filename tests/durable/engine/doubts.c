/* Commits in doubt, and slow ones: no call is blamed for them, or runs without its lease. */
#include "fixture.h"

#include "engine/lease.h"

#include <errno.h>
#include <string.h>

static atomic_int stage;
static atomic_bool was_stopped;
static _Atomic int64_t slow_turn_ended, next_reaping;
static struct gate *gate;

static bool reaches(int from, bool condition)
{
    return condition && atomic_compare_exchange_strong(&stage, &from, from + 1);
}

static bool is_of_jobs(const struct use *use, enum step step)
{
    return use->step == step && strcmp(use->executor, "jobs") == 0;
}

static bool has_claimed(const struct use *use)
{
    return use->step == STEP_COMMITTED && use->claimed;
}

static void follow(store_hook *hook)
{
    stage = 0;
    faulty_hook(hook);
}

static enum store_status doubt_twice(const struct use *use)
{
    return reaches(0, has_claimed(use)) || reaches(1, is_of_jobs(use, STEP_TURN)) ? STORE_IN_DOUBT
                                                                                  : STORE_OK;
}

TEST(a_claim_in_doubt_is_given_back_after_a_second_doubt)
{
    start_still("", "");
    follow(doubt_twice);
    CHECK_GIVES(plain_async(1), value_of(1));
    CHECK_EQ(stage, 2);
    CHECK_EQ(bodies_run, 1);
    CHECK_EQ(sql("SELECT sum(crashes + failures) FROM asyncgen_calls"), 0);
}

static enum store_status doubt_until_shutdown(const struct use *use)
{
    if (reaches(0, has_claimed(use)))
        return STORE_IN_DOUBT;
    bool is_away = is_of_jobs(use, STEP_BEGIN) && stage == 1;
    reaches(1, is_away && async_shutdown_requested());
    return is_away ? STORE_AWAY : STORE_OK;
}

TEST(a_shutdown_gives_back_a_claim_in_doubt)
{
    start_still("", "");
    follow(doubt_until_shutdown);
    insert_call("jobs", "plain", 1, 0);
    ring_bell();
    AWAIT(stage);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(calls_in_state("ready"), 1);
}

static enum store_status doubt_insertion(const struct use *use)
{
    if (!is_of_jobs(use, STEP_COMMITTED))
        return STORE_OK;
    reaches(1, use->turn->announces);
    return reaches(0, use->turn->calls) ? STORE_IN_DOUBT : STORE_OK;
}

TEST(a_call_in_doubt_is_stored_once_and_announced)
{
    start_still("pool-size = 0", "");
    follow(doubt_insertion);
    plain_fire(1);
    CHECK_EQ(stage, 2);
    CHECK_EQ(calls_in_state("ready"), 1);
}

static enum store_status doubt_and_vanish(const struct use *use)
{
    if (is_of_jobs(use, STEP_BEGIN) && stage)
        return STORE_AWAY;
    return reaches(0, use->step == STEP_COMMITTED && use->turn->calls) ? STORE_IN_DOUBT : STORE_OK;
}

TEST(a_call_in_doubt_is_not_tried_again_once_it_could_have_been_removed)
{
    start_still("pool-size = 0\nkeep-results = 0\nblock-timeout = 1d", "");
    follow(doubt_and_vanish);
    CHECK_ENDS(plain_async(1), ASYNC_EINDOUBT);
    CHECK_CONTAINS(async_last_error(), "keep-results");
}

static enum store_status doubt_ending(const struct use *use)
{
    return reaches(0, use->step == STEP_COMMITTED && use->turn->endings) ? STORE_IN_DOUBT
                                                                         : STORE_OK;
}

static int fail(int n)
{
    async_fail(EIO, "no disk");
    return n;
}

TEST(a_death_in_doubt_is_reported)
{
    start_still("max-retries = 0", "");
    set_body(fail);
    follow(doubt_ending);
    plain_fire(1);
    CHECK_CONTAINS(uncaught_await(0).message, "is dead: no disk");
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(uncaught_count(), 1);
    CHECK_EQ(times_said("lost its claim"), 0);
}

TEST(a_call_that_dies_of_crashes_is_reported_only_if_its_future_is_not_held)
{
    start("lease = 100ms\nmax-crashes = 1", "");
    ASYNC_FUTURE(int) held = plain_after(async_seconds(3600), 1);
    async_release(plain_after(async_seconds(3600), 2));
    sql("UPDATE asyncgen_calls SET state = 'running', claim = 1, renewed = 0, lease = 1");
    CHECK_ENDS(held, ASYNC_ECRASHED);
    CHECK_EQ(uncaught_await(0).code, ASYNC_ECRASHED);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(uncaught_count(), 1);
}

/* With a slow disk, no call would ever start within a short lease. */
static void lengthen_lease(void)
{
    write_settings("lease = 1d", "");
    CHECK_EQ(async_reload(NULL), 0);
}

static enum store_status outlast_lease(const struct use *use)
{
    if (reaches(0, has_claimed(use))) {
        sleep_micros((long)use->turn->lease);
        slow_turn_ended = now_ns();
    } else if (is_of_jobs(use, STEP_TURN)) {
        reaches(1, use->turn->endings && use->turn->endings->state == CALL_READY && !bodies_run);
        if (stage && !next_reaping && use->turn->work && use->turn->work->reaps)
            next_reaping = now_ns();
    }
    return STORE_OK;
}

TEST(after_a_commit_that_outlasts_the_lease_nothing_is_started_or_reaped)
{
    start("lease = 200ms", "");
    follow(outlast_lease);
    ASYNC_FUTURE(int) call = plain_async(1);
    AWAIT(next_reaping);
    lengthen_lease();
    CHECK_GIVES(call, value_of(1));
    CHECK_EQ(stage, 2);
    CHECK(next_reaping - slow_turn_ended >= async_millis(99).ns);
    CHECK_EQ(sql("SELECT crashes FROM asyncgen_calls"), 0);
}

static enum store_status hang_after_renewal(const struct use *use)
{
    if (is_of_jobs(use, STEP_BEGIN) && stage)
        gate_pass(gate);
    reaches(0, use->step == STEP_COMMITTED && use->turn->renewals);
    return STORE_OK;
}

static int wait_to_be_stopped(int n)
{
    if (bodies_run++ == 0) {
        async_sleep(ASYNC_FOREVER);
        was_stopped = true;
    }
    return value_of(n);
}

TEST(a_body_is_stopped_by_its_new_lease_while_the_store_hangs)
{
    static struct gate hung = GATE;
    gate = &hung;
    start("lease = 1d", "");
    set_body(wait_to_be_stopped);
    follow(hang_after_renewal);
    ASYNC_FUTURE(int) call = plain_async(1);
    AWAIT(bodies_run);
    write_settings("lease = 100ms", "");
    CHECK_EQ(async_reload(NULL), 0);
    AWAIT(was_stopped);
    lengthen_lease();
    gate_open(gate);
    CHECK_GIVES(call, value_of(1));
    CHECK_EQ(bodies_run, 2);
    CHECK_EQ(sql("SELECT crashes + failures FROM asyncgen_calls"), 0);
}

TEST(a_body_is_stopped_before_another_worker_may_take_its_call)
{
    struct engine engine = {.view.tuning.lease = 30 * SECOND};
    CHECK_EQ(async__lease_end(&engine, SECOND), 28 * SECOND);
}
