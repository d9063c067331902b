/*
 * Rounds of random moves from several threads, each followed by an audit of the ledger. A seed
 * fixes a round's executors and each thread's dice, but not the threads' timing.
 *
 *   PROPERTY_CALLS   how many calls to make in all
 *   PROPERTY_SEED    the first round's seed; each round takes the next
 *   PROPERTY_REPEAT  if set, every round has that same seed
 *   PROPERTY_WITHOUT a mask of the features in world.h that no round may enable, such as 0x30
 */
#include "context.h"
#include "harness.h"
#include "holds.h"
#include "moves.h"
#include "setting.h"
#include "table.h"
#include "tail_calls.h"
#include "world.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_CALLS = 250000,
    MAX_ROUND = 4000,
    MAX_DRIVERS = 4,
    ROUND_SECONDS = 300
};

static void name_round(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, "\nin ", 4);
    (void)!write(STDERR_FILENO, world.description, strlen(world.description));
}

static void *drive(void *dice)
{
    while (ledger_has_room())
        move(dice);
    return NULL;
}

static void reconcile(struct totals totals, struct counts counts)
{
    uint64_t submitted = totals.issued[CALL] + totals.issued[CALLBACK];
    uint64_t ran = totals.ran[CALL] + totals.ran[CALLBACK];
    /* Executors do not count a stage that never reached them, nor a fork that nobody stole. They
     * count every attempt. */
    if (enabled(STAGES | FORKS | REPEATS | SERVICE)) {
        EXPECT(counts.ran >= totals.ran[CALL] + totals.ran[STAGE]);
        EXPECT(counts.refused >= totals.issued[CALL] - totals.ran[CALL]);
    } else {
        EXPECT(counts.ran == ran);
        EXPECT(submitted == counts.ran + counts.refused);
    }
    /* A callback borrows its ticket, so losing a race or a take that fails in a body cancels it. */
    bool ends_loans = enabled(COMBINATORS) || (enabled(STAGES) && enabled(NESTING));
    /* A loop's pending calls fail at the drain. */
    if (!enabled(POLICIES | CANCELS | TIMEOUTS | SHUTDOWNS | REPEATS) && !ends_loans &&
        !world.has_loop) {
        EXPECT(totals.ran[CALL] == totals.issued[CALL] && totals.ran[FORK] == totals.issued[FORK]);
        EXPECT(totals.ran[SERVED] == totals.issued[SERVED]);
        EXPECT(counts.refused == 0);
    }
}

/* Returns the number of calls made. */
static uint64_t play_round(uint64_t seed)
{
    struct dice dice = {seed}, own_dice[MAX_DRIVERS];
    pthread_t drivers[MAX_DRIVERS];
    world_begin(seed, &dice, ~(unsigned)setting("PROPERTY_WITHOUT", 0));
    ledger_open(1 + below(&dice, MAX_ROUND));
    holds_begin(&dice);
    context_begin();
    size_t count = 1 + below(&dice, MAX_DRIVERS);
    for (size_t i = 0; i < count; i++) {
        own_dice[i].state = roll(&dice);
        if (pthread_create(&drivers[i], NULL, drive, &own_dice[i]) != 0)
            abort();
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(drivers[i], NULL);
    holds_suspend();
    struct counts counts = world_end();
    holds_resume();
    clear_table();
    clear_middles();
    context_end();
    struct totals totals = ledger_close();
    reconcile(totals, counts);
    return totals.issued[CALL] + totals.issued[CALLBACK] + totals.issued[STAGE] +
           totals.issued[FORK] + totals.issued[SERVED];
}

TEST(the_ledger_balances_after_every_round)
{
    uint64_t goal = setting("PROPERTY_CALLS", DEFAULT_CALLS), seed = setting("PROPERTY_SEED", 1);
    uint64_t calls = 0, rounds = 0;
    struct sigaction action = {.sa_handler = name_round};
    sigaction(SIGABRT, &action, NULL);
    for (; calls < goal && !breaches(); rounds++) {
        alarm((unsigned)setting("TEST_WATCHDOG", ROUND_SECONDS));
        calls += play_round(getenv("PROPERTY_REPEAT") ? seed : seed + rounds);
    }
    if (breaches())
        name_round(0);
    printf("%" PRIu64 " calls in %" PRIu64 " rounds from seed %" PRIu64 "\n", calls, rounds, seed);
    CU_ASSERT_EQUAL(breaches(), 0);
}
