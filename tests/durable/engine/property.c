/*
 * Several threads submit, cancel, wait, retune and restart the runtime at random, while the store
 * fails at random. ledger.c has the rules. A seed fixes each thread's choices, but not their
 * timing. With an odd seed there are no ticks, so any lost wake-up hangs the test.
 */
#include "ledger.h"

#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4,
    MOVES = 40,    /* by each thread */
    MOST_HELD = 8, /* futures, by each thread */
    MOST_BATCHED = 6
};

struct held {
    ASYNC_FUTURE(int) future;
    int n;
    enum kind kind;
};

struct player {
    pthread_t thread;
    unsigned index, seed;
    struct held held[MOST_HELD + MOST_BATCHED];
    size_t held_count;
};

static atomic_uint store_seed, faults;
static pthread_mutex_t restart_lock = PTHREAD_MUTEX_INITIALIZER;

static unsigned below(unsigned *seed, unsigned limit)
{
    return (unsigned)rand_r(seed) % limit;
}

static enum store_status misbehave(const struct use *use)
{
    static const enum store_status failures[] = {STORE_BUSY,     STORE_BUSY,     STORE_AWAY,
                                                 STORE_UNUSABLE, STORE_IN_DOUBT, STORE_IN_DOUBT};
    static _Thread_local unsigned seed, in_a_row;
    seed = seed ? seed : ++store_seed;
    if (below(&seed, 20) == 0)
        sleep_micros(below(&seed, 4000));
    if (use->step == STEP_DISCONNECT)
        return STORE_OK;
    /* One failure makes another likelier, but an outage is never long enough to give up on. */
    if (in_a_row == 3 || below(&seed, in_a_row ? 4 : 40)) {
        in_a_row = use->step == STEP_COMMITTED ? 0 : in_a_row;
        return STORE_OK;
    }
    in_a_row += use->step != STEP_READ;
    faults++;
    return use->step == STEP_COMMITTED ? STORE_IN_DOUBT
                                       : failures[below(&seed, use->step == STEP_TURN ? 6 : 4)];
}

static ASYNC_FUTURE(int) call(unsigned *seed, struct wish wish, int n)
{
    switch (wish.kind) {
    case DELAYED:
        return plain_after(async_micros(below(seed, 20000)), n);
    case RANKED:
        return ranked_async(n, (int)below(seed, 5) - 2);
    case KEYED:
        return keyed_async(n, wish.key);
    case SINGLE:
        async_release(single_async(n));
        return single_async(n);
    case LIMITED:
        return limited_async(n);
    case SPACED:
        return spaced_async(n);
    case TIMED:
        return timed_async(n);
    case OTHER:
        return other_async(n);
    default:
        return plain_async(n);
    }
}

static struct held *submit(struct player *player)
{
    unsigned *seed = &player->seed;
    struct wish wish = {.kind = below(seed, 4) ? (enum kind)below(seed, KINDS) : KEYED};
    wish.failures = below(seed, 5) ? 0 : 1 + below(seed, ATTEMPTS);
    wish.key = (int)(2 * player->index + below(seed, 2));
    wish.micros = below(seed, 4) ? 0 : below(seed, 2000);
    int n = ledger_add(wish);
    struct held *held = &player->held[player->held_count++];
    *held = (struct held){call(seed, wish, n), n, wish.kind};
    return held;
}

static void drop(struct player *player, struct held *held)
{
    async_release(held->future);
    *held = player->held[--player->held_count];
}

static void submit_one(struct player *player)
{
    struct held *held = submit(player);
    const struct async_error *error = async_error_of(held->future);
    bool is_refused =
        error && (error->code == ASYNC_EINDOUBT || strstr(error->message, "did not store"));
    ledger_note_fate(held->n, is_refused ? error->code : 0);
    if (is_refused)
        drop(player, held);
}

static void submit_batch(struct player *player)
{
    size_t first = player->held_count;
    async_batch *batch = async_batch_open();
    for (unsigned left = 1 + below(&player->seed, MOST_BATCHED); left; left--)
        submit(player);
    int code = async_batch_close(batch);
    for (size_t i = first; i < player->held_count; i++)
        ledger_note_fate(player->held[i].n, code);
    while (code && player->held_count > first)
        drop(player, &player->held[first]);
}

static ASYNC_FUTURE(int) find_again(enum kind kind, const char *id)
{
    return kind == RANKED    ? async_find_call(ranked, id)
           : kind == KEYED   ? async_find_call(keyed, id)
           : kind == SINGLE  ? async_find_call(single, id)
           : kind == LIMITED ? async_find_call(limited, id)
           : kind == SPACED  ? async_find_call(spaced, id)
           : kind == TIMED   ? async_find_call(timed, id)
           : kind == OTHER   ? async_find_call(other, id)
                             : async_find_call(plain, id);
}

static void await(struct player *player, struct held *held)
{
    int value = 0, code = async_get(held->future, &value);
    REQUIRE(code != ASYNC_ESHUTDOWN || ledger_saw_shutdown(held->n));
    if (code == ASYNC_ESHUTDOWN)
        do
            code = async_take(find_again(held->kind, async_id_of(held->future)), &value);
        while (code == ASYNC_ESHUTDOWN || code == ASYNC_ESTORE);
    ledger_check_outcome(held->n, code, value);
    drop(player, held);
}

static void write_random_settings(unsigned *seed, bool may_be_hasty)
{
    char jobs[256];
    unsigned size = 1 + below(seed, 4), waits = below(seed, 2), is_patient = below(seed, 4);
    (void)snprintf(jobs, sizeof jobs,
                   "pool-size = %u\nblock-timeout = %s\n"
                   "wait-for-tasks-to-complete-on-shutdown = %s",
                   size, is_patient || !may_be_hasty ? "10s" : "20ms", waits ? "true" : "false");
    write_settings(jobs, "");
}

/*
 * A reload is refused during a shutdown. And a shutdown that is slow may drop its results once
 * `block-timeout` has passed, so that is never short at the time.
 */
static void retune_or_restart(unsigned *seed, bool restarts)
{
    pthread_mutex_lock(&restart_lock);
    if (restarts) {
        write_random_settings(seed, false);
        REQUIRE(async_reload(NULL) == 0);
        ledger_note_shutdown(true);
        REQUIRE(async_shutdown() == 0);
        ledger_note_shutdown(false);
    }
    write_random_settings(seed, true);
    REQUIRE(async_reload(NULL) == 0);
    pthread_mutex_unlock(&restart_lock);
}

static void move(struct player *player)
{
    unsigned choice = below(&player->seed, 100);
    struct held *held = &player->held[below(&player->seed, MOST_HELD) %
                                      (player->held_count ? player->held_count : 1)];
    if (choice < 5) {
        retune_or_restart(&player->seed, choice < 2);
    } else if (choice < 50 || !player->held_count) {
        submit_one(player);
    } else if (choice < 65) {
        submit_batch(player);
    } else if (choice < 80 && held->kind != SINGLE) {
        ledger_note_cancel(held->n);
        async_cancel(held->future);
    } else if (choice < 88) {
        drop(player, held);
    } else {
        await(player, held);
    }
}

static void *play(void *subject)
{
    struct player *player = subject;
    for (int i = 0; i < MOVES; i++) {
        move(player);
        while (player->held_count >= MOST_HELD)
            await(player, player->held);
    }
    while (player->held_count)
        await(player, player->held);
    return NULL;
}

static void try_seed(unsigned seed)
{
    if (getenv("SEED"))
        (void)dprintf(STDOUT_FILENO, "seed %u\n", seed);
    (seed % 2 ? start_still : start)("pool-size = 2", "");
    ledger_open();
    store_seed = seed * 1000;
    faulty_hook(misbehave);
    struct player players[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        players[i] = (struct player){.index = i, .seed = seed * THREADS + i};
        REQUIRE(pthread_create(&players[i].thread, NULL, play, &players[i]) == 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(players[i].thread, NULL);
    AWAIT(!sql("SELECT count(*) FROM asyncgen_calls"
               " WHERE state NOT IN ('succeeded', 'cancelled', 'dead')"));
    faulty_hook(NULL);
    CHECK_EQ(async_shutdown(), 0);
    CHECK(ledger_check_store() > 0);
    CHECK_EQ(times_said("lost its claim") + times_said("could not tell"), 0);
    finish();
}

static unsigned number_from(const char *variable, unsigned fallback)
{
    const char *text = getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 10) : fallback;
}

TEST(random_use_of_a_failing_store_keeps_the_ledger)
{
    unsigned first = number_from("SEED", 1);
    for (unsigned seed = first; seed < first + number_from("SEEDS", 2); seed++) {
        alarm(number_from("TEST_WATCHDOG", 300));
        label("seed %u", seed);
        try_seed(seed);
    }
    CHECK(faults > 0);
}
