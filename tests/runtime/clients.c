/*
 * A worker counts as free by the time its caller sees the result. So clients that each have one
 * call at a time are never rejected by a pool that has a thread for each of them.
 */
#include "fixture.h"

enum {
    MOST_CLIENTS = 10,
    CALLS = SCALED(1000) /* in each case, shared among the clients */
};

static int take_the_call(void)
{
    return outcome(twice_async(21));
}

static int take_an_inline_stage(void)
{
    return outcome(async_then(subtract_async(42, 1), NULL, int, add_one, NULL));
}

static int take_a_failure(void)
{
    int code = outcome(fail_with_async(EIO, "as planned"));
    return code == EIO ? 42 : code;
}

struct clients {
    int (*request)(void);
    unsigned calls_each;
    struct latch all_started;
    atomic_int unanswered;
};

static void *be_a_client(void *context)
{
    struct clients *clients = context;
    latch_meet(&clients->all_started);
    for (unsigned i = 0; i < clients->calls_each; i++)
        clients->unanswered += clients->request() != 42;
    return NULL;
}

static void check_clients(int (*request)(void))
{
    /* The number of threads completes each of these. */
    static const char *const pools[] = {
        "type=fixed\nqueue-capacity=0\npool-size",
        "type=fixed\nqueue-capacity=1\npool-size",
        "core-pool-size=1\ngrowth=eager\nqueue-capacity=0\nmax-pool-size",
        "type=cached\nmax-pool-size",
        "type=thread-per-task\nconcurrency-limit",
    };
    static const unsigned counts[] = {1, 4, MOST_CLIENTS};
    for (size_t i = 0; i < COUNT(pools) * COUNT(counts); i++, reset()) {
        unsigned count = counts[i % COUNT(counts)];
        label("pool %zu, %u clients", i / COUNT(counts), count);
        /* Hundreds of threads may still be ending, and their stacks must fit in 32 bits. */
        start("[default]\nrejection-policy=abort\nstack-size=1MB\n%s=%u\n",
              pools[i / COUNT(counts)], count);
        struct clients clients = {request, CALLS / count, LATCH(count), 0};
        pthread_t threads[MOST_CLIENTS];
        for (unsigned n = 0; n < count; n++)
            threads[n] = spawn(be_a_client, &clients);
        for (unsigned n = 0; n < count; n++)
            pthread_join(threads[n], NULL);
        CHECK_EQ(clients.unanswered, 0);
    }
}

TEST(clients_that_wait_for_their_calls_are_never_rejected_by_as_many_threads)
{
    check_clients(take_the_call);
}

TEST(clients_that_wait_for_inline_stages_are_never_rejected_by_as_many_threads)
{
    check_clients(take_an_inline_stage);
}

TEST(clients_whose_calls_fail_are_never_rejected_by_as_many_threads)
{
    check_clients(take_a_failure);
}
