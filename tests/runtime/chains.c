/* Very long chains, on a stack far too small to recurse along them. */
#include "fixture.h"

enum {
    STACK = 256 * 1024,
    MILLION = SCALED(1000000),
    LONG = SCALED(100000)
};

enum ending {
    COMPLETE,
    FAIL,
    CANCEL,
    ABANDON,
    ENDINGS
};

struct trial {
    ASYNC_FUTURE(int) (*link)(ASYNC_FUTURE(int));
    int length;
    enum ending ending;
    int result;
};

static void *build_and_end(void *context)
{
    struct trial *trial = context;
    ASYNC_FUTURE(int) head = async_promise(int), tail = async_retain(head);
    for (int i = 0; i < trial->length; i++)
        tail = trial->link(tail);
    if (trial->ending == COMPLETE)
        (void)async_complete(head, 0);
    else if (trial->ending == FAIL)
        (void)async_complete_error(head, -EIO, "at the head");
    else if (trial->ending == CANCEL)
        (void)async_cancel(head);
    async_release(head);
    trial->result = outcome(tail);
    return NULL;
}

static void run_on_a_small_stack(void *(*body)(void *), void *context)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, STACK), 0);
    CU_ASSERT_EQUAL_FATAL(pthread_create(&thread, &attributes, body, context), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void check_endings(const char *name, ASYNC_FUTURE(int) (*link)(ASYNC_FUTURE(int)),
                          int length, int value)
{
    const int expected[ENDINGS] = {value, -EIO, ASYNC_ECANCELLED, ASYNC_EABANDONED};
    for (enum ending ending = COMPLETE; ending < ENDINGS; ending++) {
        label("%s, ending %d", name, ending);
        struct trial trial = {link, length, ending, 0};
        run_on_a_small_stack(build_and_end, &trial);
        CHECK_EQ(trial.result, expected[ending]);
    }
}

static ASYNC_FUTURE(int) link_inline(ASYNC_FUTURE(int) input)
{
    return async_then(input, NULL, int, add_one, NULL);
}

TEST(a_million_stages_complete_fail_cancel_and_are_released_on_a_small_stack)
{
    check_endings("inline", link_inline, MILLION, MILLION);
}

static ASYNC_FUTURE(int) link_typed(ASYNC_FUTURE(int) input)
{
    return subtract_then(input, -1);
}

TEST(long_chains_of_typed_stages_need_no_stack)
{
    start("[default]\ncore-pool-size=2\nstack-size=256KB\n");
    check_endings("pool", link_typed, LONG, LONG);
    use(async_config_of(ASYNC_TYPE_SYNC));
    check_endings("sync", link_typed, LONG, LONG);
}

static ASYNC_FUTURE(int) link_any(ASYNC_FUTURE(int) input)
{
    return async_any(&input, 1);
}

static ASYNC_FUTURE(int) link_timeout(ASYNC_FUTURE(int) input)
{
    return async_timeout(input, HOUR);
}

static void ignore_outcome(const int *value, const struct async_error *error, void *unused)
{
    (void)value, (void)error, (void)unused;
}

static ASYNC_FUTURE(int) link_observer(ASYNC_FUTURE(int) input)
{
    return async_observe(input, NULL, ignore_outcome, NULL);
}

static ASYNC_FUTURE(int) give_context(const void *nothing, void *future)
{
    (void)nothing;
    return future;
}

static ASYNC_FUTURE(int) link_adoption(ASYNC_FUTURE(int) input)
{
    return async_compose(async_done(), NULL, int, give_context, input);
}

TEST(long_chains_that_pass_a_value_on_need_no_stack)
{
    check_endings("any", link_any, LONG, 0);
    check_endings("timeout", link_timeout, LONG, 0);
    check_endings("observe", link_observer, LONG, 0);
    check_endings("compose", link_adoption, LONG, 0);
}

static void *cancel_from_the_tail(void *context)
{
    struct trial *trial = context;
    ASYNC_FUTURE(int) tail = consume_after(HOUR, counted_new(1));
    for (int i = 0; i < trial->length; i++)
        tail = trial->link(tail);
    (void)async_cancel(tail);
    trial->result = outcome(tail);
    return NULL;
}

TEST(a_cancel_travels_up_a_long_chain_without_a_stack)
{
    struct trial trials[] = {
        {.link = link_timeout, .length = LONG}, {.link = link_adoption, .length = LONG},
        {.link = link_inline, .length = LONG},  {.link = link_typed, .length = LONG},
        {.link = link_any, .length = LONG},     {.link = link_observer, .length = LONG}};
    for (size_t i = 0; i < COUNT(trials); i++) {
        label("chain %zu", i);
        run_on_a_small_stack(cancel_from_the_tail, &trials[i]);
        CHECK_EQ(trials[i].result, ASYNC_ECANCELLED);
        CHECK_EQ(counted_alive(), 0); /* so the call at the head was dropped */
    }
}

static int wait_for_a_long_chain(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(int) tail = twice_async(0);
    for (int i = 0; i < LONG; i++)
        tail = i % 100 ? link_inline(tail) : link_typed(tail);
    return outcome(tail);
}

TEST(promise6_a_worker_can_wait_for_a_long_chain_behind_it)
{
    start("[default]\ncore-pool-size=1\nstack-size=256KB\n");
    CHECK_GIVES(run_async(wait_for_a_long_chain, NULL), LONG);
}

static ASYNC_FUTURE(int) count_on(const int *count, void *unused)
{
    if (*count == LONG)
        return async_completed(int, *count);
    return async_compose(subtract_async(*count, -1), async_executor_find("default"), int, count_on,
                         unused);
}

TEST(a_loop_written_with_compose_needs_no_stack)
{
    start("[default]\ncore-pool-size=2\nstack-size=256KB\n");
    CHECK_GIVES(count_on(&(int){0}, NULL), LONG);
}
