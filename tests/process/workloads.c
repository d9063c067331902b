#include "workloads.h"

#include "scene.h"

void do_nothing(void *unused)
{
    (void)unused;
}

static void make_plain_calls(void)
{
    for (int i = 0; i < 50; i++)
        async_release(twice_async(i));
    outcome(twice_then(twice_async(1)));
}

static void use_timers(void)
{
    ASYNC_FUTURE(void)
    repeated = async_repeat(NULL, async_fixed_rate(HOUR, HOUR), do_nothing, NULL);
    async_release(async_timeout(twice_after(async_micros(50), 1), HOUR));
    async_cancel(repeated);
    async_release(repeated);
}

static void use_a_scope(void)
{
    async_scope *scope = async_scope_open(HOUR);
    for (int i = 0; i < 10; i++)
        async_release(twice_async(i));
    (void)async_take(async_scope_close(scope), NULL);
}

static void fork_and_join(void)
{
    static atomic_long visits;
    (void)async_take(count_leaves_async(4, &visits), NULL);
}

static void wait_for_io(void)
{
    static int ends[2];
    REQUIRE(ends[1] || pipe(ends) == 0);
    (void)async_take(async_writable(ends[1]), NULL);
}

static void run_a_loop(void)
{
    async_executor *loop = async_loop_open("loop");
    for (int i = 0; i < 10; i++)
        async_execute(loop, do_nothing, NULL);
    async_loop_run(loop);
    async_executor_destroy(loop);
}

static void churn_pools(void)
{
    async_executor *pool = create("pool", ASYNC_TYPE_FIXED, 2);
    async_execute(pool, do_nothing, NULL);
    async_executor_destroy(pool);
}

void (*const workloads[WORKLOADS])(void) = {
    make_plain_calls, use_timers, use_a_scope, fork_and_join, wait_for_io, run_a_loop, churn_pools};

void use_every_feature(void)
{
    for (size_t i = 0; i < WORKLOADS; i++)
        workloads[i]();
}

static void use_some_stack(int *result, void *unused)
{
    (void)unused;
    volatile unsigned char room[128 * 1024];
    for (size_t i = 0; i < sizeof room; i += 512)
        room[i] = 1;
    *result = room[0];
}

static void wait_in_a_body(int *result, void *unused)
{
    *result = outcome(async_submit(async_current_executor(), int, use_some_stack, unused));
}

void start_every_kind_of_thread(void)
{
    static atomic_long visits;
    for (enum async_executor_type type = 0; type < ASYNC_TYPE_SYNC; type++) {
        char name[16];
        (void)snprintf(name, sizeof name, "kind%d", (int)type);
        struct async_config config = async_config_of(type);
        config.stack_size = (size_t)256 * 1024;
        REQUIRE(outcome(async_submit(async_executor_create(name, &config), int, use_some_stack,
                                     NULL)) == 1);
    }
    /* The second call needs a spare thread. */
    REQUIRE(outcome(async_submit(create("lender", ASYNC_TYPE_FIXED, 1), int, wait_in_a_body,
                                 NULL)) == 1);
    REQUIRE(async_take(count_leaves_async(8, &visits), NULL) == 0);
    REQUIRE(outcome(twice_after(async_millis(1), 21)) == 42);
    REQUIRE(outcome(async_timeout(async_promise(int), async_millis(1))) == ASYNC_ETIMEOUT);
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    async_release(async_readable(ends[0]));
    REQUIRE(async_take(async_writable(ends[1]), NULL) == 0);
}
