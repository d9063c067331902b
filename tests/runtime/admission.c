/* Which call gets a thread, a place in the queue or a refusal. */
#include "fixture.h"
#include "table.h"

enum {
    MAX_CALLS = 1100
};

static int submitter;
static atomic_bool gate_is_open;

static int record_fate(void *fate)
{
    if (gettid() == submitter) {
        *(char *)fate = 'C';
    } else {
        *(char *)fate = gate_is_open ? 'Q' : 'W';
        gate_pass(&gate);
    }
    return 0;
}

/* Sends calls to "front". See data/README.md for the letters of `expected`. */
static void check_fates(const char *expected, size_t threads)
{
    static ASYNC_FUTURE(int) futures[MAX_CALLS];
    static char fates[MAX_CALLS + 1];
    size_t calls = strnlen(expected, MAX_CALLS);
    memset(fates, 0, sizeof fates);
    submitter = gettid();
    gate_is_open = false;
    for (size_t i = 0; i < calls; i++) {
        futures[i] = on_front_async(record_fate, &fates[i]);
        gate_await(&gate, stats_of("front").threads);
    }
    CHECK_EQ(stats_of("front").threads, threads);
    for (size_t i = 0; i < calls; i++)
        CHECK_EQ(async_is_done(futures[i]), strchr("CRD", expected[i]) != NULL);
    gate_is_open = true;
    gate_open(&gate);
    for (size_t i = 0; i < calls; i++) {
        int error = outcome(futures[i]);
        if (error && !fates[i])
            fates[i] = (char)(error == ASYNC_EREJECTED    ? 'R'
                              : error == ASYNC_EDISCARDED ? 'D'
                                                          : '?');
    }
    CHECK_TEXT(fates, expected);
}

static void check_row(char **fields)
{
    enum {
        CORE,
        MAX,
        QUEUE,
        POLICY,
        CALLS,
        THREADS,
        FATES
    };
    start("[front]\ncore-pool-size=%s\nmax-pool-size=%s\nqueue-capacity=%s\nrejection-policy=%s\n",
          fields[CORE], fields[MAX], fields[QUEUE], fields[POLICY]);
    CHECK_EQ(strlen(fields[FATES]), strtoul(fields[CALLS], NULL, 10));
    check_fates(fields[FATES], strtoul(fields[THREADS], NULL, 10));
}

TEST(jdk_admission_matches_every_recorded_row)
{
    CHECK_EQ(for_each_row("tests/runtime/data/admission.tsv", 7, check_row), 60);
}

TEST(eager_growth_adds_threads_before_it_queues)
{
    start("[front]\ncore-pool-size=2\nmax-pool-size=5\nqueue-capacity=3\ngrowth=eager\n"
          "rejection-policy=abort\n");
    check_fates("WWWWWQQQRR", 5);
}

TEST(eager_growth_reaches_the_maximum_with_an_unbounded_queue)
{
    start("[front]\ncore-pool-size=1\nmax-pool-size=3\nqueue-capacity=unbounded\ngrowth=eager\n");
    check_fates("WWWQQQQQ", 3);
}

TEST(fixed_has_its_threads_and_then_queues)
{
    start("[front]\ntype=fixed\npool-size=3\n");
    check_fates("WWWQQQQQ", 3);
}

TEST(cached_starts_a_thread_for_each_concurrent_call)
{
    start("[front]\ntype=cached\n");
    check_fates("WWWWWWWWWWWWWWWWWWWW", 20);
}

TEST(single_has_one_thread)
{
    start("[front]\ntype=single\nqueue-capacity=3\nrejection-policy=abort\n");
    check_fates("WQQQRR", 1);
}

TEST(thread_per_task_keeps_to_its_concurrency_limit)
{
    start("[front]\ntype=thread-per-task\nconcurrency-limit=3\nrejection-policy=abort\n");
    check_fates("WWWRR", 3);
}

TEST(jdk_a_scheduled_pool_does_not_grow_under_a_backlog)
{
    start("[front]\ntype=scheduled\npool-size=1\n");
    check_fates("WQQQQQ", 1);
}

TEST(sync_runs_every_call_on_its_caller)
{
    start("[front]\ntype=sync\n");
    check_fates("CCC", 0);
}
