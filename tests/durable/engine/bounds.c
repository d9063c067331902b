/*
 * How often the engine uses its store when it has little to do. Each bound grows with the time that
 * has passed, so a slow machine cannot break it.
 */
#include "fixture.h"

#include "engine/health.h"
#include "engine/run.h"
#include "wrap.h"

#include <stdlib.h>

enum {
    PENDING = 100000,
    WINDOW_MICROS = 300000 /* long enough for a busy loop to show */
};

struct tally {
    int64_t time;
    unsigned turns, reads;
};

static struct tally tally_now(void)
{
    return (struct tally){now_ns(), faulty_count(STEP_BEGIN), faulty_count(STEP_READ)};
}

static unsigned bound(struct tally before, unsigned at_once, unsigned each_second)
{
    return at_once + (unsigned)((now_ns() - before.time) * each_second / async_seconds(1).ns);
}

static unsigned turns_in_window(struct tally before)
{
    sleep_micros(WINDOW_MICROS);
    return faulty_count(STEP_BEGIN) - before.turns;
}

TEST(an_idle_worker_takes_two_turns_a_second)
{
    start("pool-size = 4", "");
    CHECK_GIVES(plain_async(1), value_of(1));
    struct tally before = tally_now();
    unsigned turns = turns_in_window(before);
    CHECK(turns <= bound(before, 4, 2));
    CHECK_EQ(faulty_count(STEP_READ), before.reads);
}

static enum store_status be_away(const struct use *use)
{
    (void)use;
    return STORE_AWAY;
}

TEST(a_worker_backs_off_in_an_outage_and_says_so_once)
{
    start("", "pool-size = 0");
    ASYNC_FUTURE(int) call = plain_after(async_seconds(3600), 1);
    faulty_hook(be_away);
    struct tally before = tally_now();
    ring_bell();
    unsigned turns = turns_in_window(before), reads = faulty_count(STEP_READ) - before.reads;
    CHECK(turns <= bound(before, 10, 1));
    CHECK(reads <= bound(before, 10, 1));
    AWAIT(times_said("cannot use its store"));
    sql("UPDATE asyncgen_calls SET state = 'ready'");
    faulty_hook(NULL);
    CHECK_GIVES(call, value_of(1));
    CHECK_EQ(times_said("cannot use its store"), 1);
    CHECK_EQ(times_said("can use its store again"), 1);
}

static enum store_status hang_until_reported(const struct use *use)
{
    if (use->step == STEP_BEGIN)
        AWAIT(times_said("it is locked, or is not answering"));
    return STORE_OK;
}

TEST(a_worker_that_starts_behind_a_paused_writer_says_so)
{
    prepare("block-timeout = 1ms", "pool-size = 0");
    insert_call("jobs", "plain", 1, 0);
    faulty_hook(hang_until_reported);
    CHECK_EQ(async_init(), 0);
    AWAIT(bodies_run && times_said("can use its store again"));
}

static atomic_bool lacks_memory;

WRAP(struct run *, async__run_new, struct engine *engine, struct function *function,
     const struct call_row *call)
{
    return lacks_memory ? NULL : real_async__run_new(engine, function, call);
}

TEST(a_worker_with_no_memory_for_its_claims_backs_off)
{
    start_still("", "");
    lacks_memory = true;
    struct tally before = tally_now();
    ASYNC_FUTURE(int) call = plain_async(1);
    unsigned turns = turns_in_window(before);
    /* A second in which it gets no turn makes it start again from the shortest back-off. */
    CHECK(turns <= bound(before, 20, 14));
    lacks_memory = false;
    CHECK_GIVES(call, value_of(1));
    CHECK_EQ(sql("SELECT crashes + failures FROM asyncgen_calls"), 0);
}

TEST(a_waiting_thread_shortens_a_long_back_off_but_not_to_nothing)
{
    struct health health = {0};
    struct engine engine = {
        .lock = PTHREAD_MUTEX_INITIALIZER, .view.tuning.lease = 30 * SECOND, .health = &health};
    for (int i = 0; i < 12; i++)
        async__health_note(&engine, ACCESS_WRITE, true, STORE_AWAY, &(struct async_reason){"away"});
    for (int64_t failed = SECOND; failed < 3 * SECOND; failed += 77 * MILLISECOND) {
        health.outages[ACCESS_WRITE].last_try = failed;
        int64_t wait = async__health_next_try(&engine, ACCESS_WRITE, true) - failed;
        CHECK(wait >= 75 * MILLISECOND && wait <= 100 * MILLISECOND);
        CHECK(async__health_next_try(&engine, ACCESS_WRITE, false) - failed > 3 * SECOND);
    }
}

TEST(many_pending_futures_cost_no_turns_and_one_look_up_each_for_any_news)
{
    start_still("pool-size = 0", "pool-size = 0");
    ASYNC_FUTURE(int) *calls = calloc(PENDING, sizeof(ASYNC_FUTURE(int)));
    REQUIRE(calls);
    async_batch *batch = async_batch_open();
    for (int i = 0; i < PENDING; i++)
        calls[i] = plain_async(i);
    CHECK_EQ(async_batch_close(batch), 0);
    struct tally before = tally_now();
    unsigned looked_up = faulty_looked_up();
    CHECK_EQ(turns_in_window(before), 0);
    CHECK_EQ(faulty_looked_up(), looked_up);

    /* A cancel here has only its own call looked up. */
    ASYNC_FUTURE(int) found = async_find_call(plain, async_id_of(calls[0]));
    CHECK(async_cancel(calls[0]));
    CHECK_ENDS(found, ASYNC_ECANCELLED);
    CHECK(faulty_looked_up() - looked_up <= 3);

    before = tally_now();
    looked_up = faulty_looked_up();
    sql("UPDATE asyncgen_calls SET state = 'cancelled' WHERE id = '%s'", async_id_of(calls[1000]));
    ring_bell();
    CHECK_EQ(async_get(calls[1000], NULL), ASYNC_ECANCELLED);
    CHECK_EQ(turns_in_window(before), 0);
    CHECK(faulty_looked_up() - looked_up <= PENDING);
    CHECK(faulty_count(STEP_READ) - before.reads <= PENDING / 100);

    CHECK_EQ(async_shutdown(), 0);
    int left = 0;
    for (int i = 0; i < PENDING; i++)
        left += async_take(calls[i], NULL) == ASYNC_ESHUTDOWN;
    CHECK_EQ(left, PENDING - 2);
    free(calls);
}
