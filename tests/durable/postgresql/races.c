/* Several connections that submit, claim, end and cancel at once. */
#include "errand.h"

#include "require.h"

#include <stdatomic.h>

enum {
    THREADS = 6,
    KEYS_EACH = 2,
    CALLS_EACH = 120,
    CALLS = THREADS * CALLS_EACH,
    AT_ONCE = 3
};

struct racer {
    pthread_t thread;
    struct store *store;
    unsigned number;
    int64_t claim;
    struct ending claimed[AT_ONCE];
    size_t claimed_count;
};

static struct latch start;

static void race(void *(*run)(void *racer))
{
    struct racer racers[THREADS];
    TURN(0);
    start = (struct latch)LATCH(THREADS);
    for (unsigned i = 0; i < THREADS; i++) {
        racers[i] = (struct racer){.store = open_store_at(seam_address(), NULL, true),
                                   .number = i,
                                   .claim = (int64_t)i << 32};
        REQUIRE(pthread_create(&racers[i].thread, NULL, run, &racers[i]) == 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(racers[i].thread, NULL);
}

static void insist(struct racer *racer, struct turn turn)
{
    struct async_reason why;
    enum store_status status;
    while ((status = turn_on_any_thread(racer->store, &turn, &why)) == STORE_BUSY)
        continue;
    if (status != STORE_OK)
        unmet(__FILE__, __LINE__, why.text);
}

/* Each thread has keys of its own, so that the calls of a key have an order. */
static unsigned key_of(unsigned call)
{
    return call / CALLS_EACH * KEYS_EACH + call % KEYS_EACH;
}

static struct {
    atomic_bool is_held;
    atomic_uint last;
} keys[THREADS * KEYS_EACH];
static atomic_uint ended, cancelled, overlaps, reversals;

static void hold_key(void *context, const struct call_row *row)
{
    struct racer *racer = context;
    unsigned call = (unsigned)strtoul(row->id, NULL, 16);
    overlaps += atomic_exchange(&keys[key_of(call)].is_held, true);
    reversals += atomic_exchange(&keys[key_of(call)].last, call) > call;
    bool retries = call % 5 == 0 && !row->failures;
    racer->claimed[racer->claimed_count++] =
        (struct ending){.id = id(call),
                        .claim = row->claim,
                        .state = retries ? CALL_RETRYING : CALL_SUCCEEDED,
                        .message = "again"};
}

static void *submit_and_work(void *context)
{
    static const struct known_function f = {"f", AT_ONCE};
    struct racer *racer = context;
    latch_meet(&start);
    for (unsigned made = 0; ended < CALLS; made++) {
        struct ending endings[AT_ONCE];
        size_t count = racer->claimed_count;
        for (size_t i = 0; i < count; i++) {
            endings[i] = racer->claimed[i];
            endings[i].next = i + 1 < count ? &endings[i + 1] : NULL;
            keys[key_of((unsigned)strtoul(endings[i].id, NULL, 16))].is_held = false;
        }
        racer->claimed_count = 0;
        unsigned number = racer->number * CALLS_EACH + made % CALLS_EACH;
        struct new_call call = new_call(number, (struct new_call){.key = id(key_of(number))});
        /* Another thread may have finished an earlier call, but cannot yet have seen this one. */
        bool is_own = made % 27 == 26 || number < 2;
        struct cancellation cancellation = {.id = id(is_own ? number : number - 2)};
        struct work work = {.functions = &f,
                            .function_count = 1,
                            .context = racer,
                            .claim = ++racer->claim,
                            .worker = "racer",
                            .wanted = AT_ONCE,
                            .suspect_crashes = 1,
                            .claimed = hold_key};
        bool submits = made < CALLS_EACH;
        insist(racer,
               (struct turn){.endings = count ? endings : NULL,
                             .calls = submits ? &call : NULL,
                             .cancellations = submits && made % 9 == 8 ? &cancellation : NULL,
                             .work = made % 4 ? &work : NULL});
        for (size_t i = 0; i < count; i++) {
            ended += endings[i].is_refused ? CALLS : !call_is_live(endings[i].state);
            cancelled += endings[i].state == CALL_CANCELLED;
        }
        ended += cancellation.effect >= CANCEL_BETWEEN_ATTEMPTS;
        cancelled += cancellation.effect >= CANCEL_BETWEEN_ATTEMPTS;
    }
    return NULL;
}

/* If a key were ever left without a holder, its calls would not end, and nor would this test. */
TEST(each_key_keeps_its_order_and_one_holder)
{
    race(submit_and_work);
    CHECK_EQ(overlaps, 0);
    CHECK_EQ(reversals, 0);
    CHECK_EQ(counted(CALL_SUCCEEDED) + counted(CALL_CANCELLED), CALLS);
    CHECK_EQ(counted(CALL_CANCELLED), cancelled);
    CHECK(cancelled >= THREADS * (CALLS_EACH / 27));
}

enum {
    DISTINCT = 30
};

static void *submit_unique(void *context)
{
    struct racer *racer = context;
    latch_meet(&start);
    for (unsigned i = 0; i < DISTINCT; i++) {
        struct new_call call = new_call(racer->number * DISTINCT + i,
                                        (struct new_call){.arguments = id(i), .is_unique = true});
        insist(racer, (struct turn){.calls = &call});
    }
    return NULL;
}

TEST(equal_unique_calls_from_many_connections_make_one)
{
    race(submit_unique);
    CHECK_EQ(counted(CALL_READY), DISTINCT);
    CHECK_TEXT(SELECTED("SELECT count(*) FROM (SELECT FROM asyncgen.joins GROUP BY joined "
                        "HAVING count(*) = %d) AS full_ones",
                        THREADS - 1),
               text_of("%d", DISTINCT));
}

static int64_t hourly(const char *expression, int64_t after)
{
    (void)expression;
    return after + HOUR;
}

static void *fire(void *context)
{
    struct racer *racer = context;
    struct schedule schedule = {.expression = "hourly",
                                .next_firing = hourly,
                                .call = new_call(racer->number, (struct new_call){0})};
    schedule.call.is_unique = true;
    /* Cancelling the call at once leaves only the schedule's date to stop a second firing. */
    latch_meet(&start);
    insist(racer, (struct turn){.schedules = &schedule});
    insist(racer, (struct turn){.cancellations = &(struct cancellation){.id = schedule.call.id}});
    return NULL;
}

TEST(a_schedule_fires_once_for_many_workers)
{
    race(fire);
    CHECK_TEXT(LIST(0), "");
    seam_move_schedules(connection(), -2 * HOUR);
    race(fire);
    CHECK_TEXT(SELECTED("SELECT count(*) FROM asyncgen.calls"), "1");
}
