/*
 * The ninth promise: no documented use of the API leaves a body with memory that its caller was
 * told it could reuse. Several threads lend buffers to random trees of calls, and free each as soon
 * as its last handle has settled. A seed fixes the trees, but not the threads' timing.
 *
 *   LOANS_ROUNDS     how many rounds to play
 *   PROPERTY_SEED    the first round's seed; each round takes the next
 *   PROPERTY_REPEAT  if set, every round has that same seed
 *   LOANS_WITHOUT    a mask of the shapes in trees.h that no round may use, such as 0x30
 */
#include "../setting.h"
#include "harness.h"
#include "trees.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

enum {
    DEFAULT_ROUNDS = 100,
    TREES = 20, /* for each thread in a round */
    MAX_HEIGHT = 4,
    MAX_LENDERS = 4,
    ROUND_SECONDS = 300
};

static void *lend_trees(void *dice)
{
    for (unsigned i = 0; i < TREES; i++)
        lend((struct place){.height = 1 + below(dice, MAX_HEIGHT)}, dice);
    return NULL;
}

/* Returns the number of parts made. */
static size_t play_round(uint64_t seed)
{
    struct dice dice = {seed}, own_dice[MAX_LENDERS];
    pthread_t lenders[MAX_LENDERS];
    /* Some faults show only when other shapes stay out of the way. */
    allowed_shapes = one_in(&dice, 4) ? ~0U : below(&dice, 1U << SHAPES);
    allowed_shapes &= ~(unsigned)setting("LOANS_WITHOUT", 0);
    book_open(seed);
    EXPECT(async_init() == 0);
    size_t count = 1 + below(&dice, MAX_LENDERS);
    for (size_t i = 0; i < count; i++) {
        own_dice[i].state = roll(&dice);
        EXPECT(pthread_create(&lenders[i], NULL, lend_trees, &own_dice[i]) == 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(lenders[i], NULL);
    EXPECT(async_shutdown() == 0);
    return book_close();
}

TEST(no_body_outlasts_its_loan_or_its_scope)
{
    uint64_t rounds = setting("LOANS_ROUNDS", DEFAULT_ROUNDS), seed = setting("PROPERTY_SEED", 1);
    size_t parts = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        alarm((unsigned)setting("TEST_WATCHDOG", ROUND_SECONDS));
        parts += play_round(getenv("PROPERTY_REPEAT") ? seed : seed + round);
    }
    printf("%zu parts in %" PRIu64 " rounds from seed %" PRIu64 "\n", parts, rounds, seed);
    CU_ASSERT(parts > 0);
}
