/* Changing an executor's settings while it works. */
#include "fixture.h"

static int reload_with(const char *settings)
{
    struct scratch file = scratch_file(settings);
    int error = async_reload(file.path);
    unlink(file.path);
    return error;
}

static atomic_bool keep_producing;

static void *produce(void *count)
{
    while (keep_producing) {
        tick();
        ++*(long *)count;
    }
    return NULL;
}

/* Holds as many workers as the pool should have, and sees that no further call starts. */
static void check_width(async_executor *pool, unsigned max)
{
    static struct gate wide;
    wide = (struct gate)GATE;
    AWAIT(async_executor_stats(pool).threads <= max);
    ASYNC_FUTURE(int) held[16];
    for (size_t i = 0; i < max; i++)
        held[i] = run_async(pass_gate, &wide);
    gate_await(&wide, max);
    long before = ticks();
    sleep_micros(5000);
    CHECK_EQ(ticks(), before);
    CHECK_EQ(async_executor_stats(pool).threads, max);
    gate_open(&wide);
    CHECK_ENDS(async_all(held, max), 0);
}

static void check_retuning(void (*retune)(unsigned core, unsigned max, size_t queue))
{
    static const unsigned steps[][3] = {{2, 4, 8}, {8, 16, 64}, {1, 1, 2}, {2, 4, 8}};
    async_executor *pool = async_executor_find("default");
    retune(1, 1, 1);
    long calls[2] = {0, 0};
    keep_producing = true;
    pthread_t producers[] = {spawn(produce, &calls[0]), spawn(produce, &calls[1])};
    for (size_t i = 0; i < COUNT(steps); i++) {
        label("%u/%u", steps[i][0], steps[i][1]);
        retune(steps[i][0], steps[i][1], steps[i][2]);
        CHECK_EQ(async_executor_config(pool).core_pool_size, steps[i][0]);
        CHECK_EQ(async_executor_config(pool).queue_capacity, steps[i][2]);
        check_width(pool, steps[i][1]);
    }
    keep_producing = false;
    pthread_join(producers[0], NULL);
    pthread_join(producers[1], NULL);
    async_shutdown();
    CHECK_EQ(ticks(), calls[0] + calls[1]);
}

static void configure_default(unsigned core, unsigned max, size_t queue)
{
    struct async_config config = pool_of(core, max, queue, ASYNC_POLICY_BLOCK);
    CHECK_EQ(async_executor_configure(async_executor_find("default"), &config), 0);
}

static void reload_default(unsigned core, unsigned max, size_t queue)
{
    char text[128];
    (void)snprintf(text, sizeof text,
                   "[default]\ncore-pool-size=%u\nmax-pool-size=%u\nqueue-capacity=%zu\n", core,
                   max, queue);
    CHECK_EQ(reload_with(text), 0);
}

TEST(promise1_configure_resizes_under_load_and_loses_no_call)
{
    check_retuning(configure_default);
}

TEST(promise1_reload_resizes_under_load_and_loses_no_call)
{
    check_retuning(reload_default);
}

TEST(a_larger_core_starts_threads_for_the_backlog)
{
    configure_default(1, 1, 10);
    for (int i = 0; i < 4; i++)
        async_release(hold_async(0));
    configure_default(4, 4, 10);
    gate_await(&gate, 4);
    CHECK_EQ(stats_of("default").active, 4);
}

TEST(a_smaller_queue_keeps_what_it_holds_and_the_new_policy_applies_at_once)
{
    async_executor *pool = use(pool_of(1, 1, 5, ASYNC_POLICY_BLOCK));
    occupy(1);
    for (int i = 0; i < 5; i++)
        note((char)('1' + i));
    struct async_config config = pool_of(1, 1, 1, ASYNC_POLICY_ABORT);
    CHECK_EQ(async_executor_configure(pool, &config), 0);
    CHECK_ENDS(note_async('x'), ASYNC_EREJECTED);
    config.queue_capacity = 100000;
    CHECK_EQ(async_executor_configure(pool, &config), 0);
    note('6');
    gate_open(&gate);
    async_shutdown();
    CHECK_TEXT(notes(), "123456");
}

TEST(a_larger_queue_releases_a_caller_that_waits_for_room)
{
    configure_default(1, 1, 0);
    occupy(1);
    ASYNC_FUTURE(int) blocked = on_back_async(call_tick, NULL);
    CHECK_EQ(async_get_timed(blocked, NULL, MOMENT), ASYNC_ETIMEOUT);
    configure_default(1, 1, 1);
    CHECK_GIVES(blocked, 0);
}

TEST(a_shorter_keep_alive_reaches_threads_that_are_already_idle)
{
    struct async_config config = pool_of(1, 4, 0, ASYNC_POLICY_ABORT);
    config.keep_alive = HOUR;
    async_executor *pool = use(config);
    occupy(4);
    gate_open(&gate);
    CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
    sleep_micros(5000);
    CHECK_EQ(async_executor_stats(pool).threads, 4);
    config.keep_alive = async_millis(1);
    CHECK_EQ(async_executor_configure(pool, &config), 0);
    AWAIT(async_executor_stats(pool).threads == 1);
}

TEST(a_bad_configuration_changes_nothing)
{
    async_executor *pool = use(pool_of(2, 4, 8, ASYNC_POLICY_BLOCK));
    struct async_config inverted = pool_of(9, 3, 1, ASYNC_POLICY_ABORT);
    CHECK_EQ(async_executor_configure(pool, &inverted), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "core-pool-size");
    struct async_config other_type = async_config_of(ASYNC_TYPE_SINGLE);
    CHECK_EQ(async_executor_configure(pool, &other_type), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "type");
    CHECK_EQ(async_executor_config(pool).queue_capacity, 8);
}

TEST(a_bad_file_changes_nothing_and_says_why)
{
    CHECK_EQ(reload_with("[mail]\nqueue-capacity=11\n"), 0);
    CHECK_EQ(reload_with("[mail]\nqueue-capacity=12\n[fresh]\n[back]\nkeep-alive=soon\n"),
             ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), ":5:");
    CHECK_EQ(reload_with("[mail]\nqueue-capacity=13\n[fresh]\n[steal]\ntype=single\n"),
             ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "steal");
    CHECK_EQ(async_reload("tests/runtime/absent.ini"), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "absent.ini");
    CHECK_EQ(async_executor_config(async_executor_find("mail")).queue_capacity, 11);
    CHECK(async_executor_find("fresh") == NULL);
}

TEST(a_reload_remembers_its_file_adds_executors_and_keeps_callbacks)
{
    async_executor *mail = async_executor_find("mail");
    struct async_config hooked = async_executor_config(mail), plain = hooked;
    hooked.on_thread_start = tick_once;
    CHECK_EQ(async_executor_configure(mail, &hooked), 0);

    struct scratch file = scratch_file("[mail]\nqueue-capacity=11\n[added]\ntype=single\n");
    CHECK_EQ(async_reload(file.path), 0);
    CHECK_EQ(async_executor_config(mail).queue_capacity, 11);
    CHECK(async_executor_find("added") != NULL);
    CHECK_EQ(rename(scratch_file("[mail]\nthread-name-prefix=new-\n").path, file.path), 0);
    CHECK_EQ(async_reload(NULL), 0);
    CHECK_EQ(async_executor_config(mail).queue_capacity, 7);
    CHECK_TEXT(place_of(where_mail_async()).thread, "new-1");
    CHECK_EQ(ticks(), 1);

    CHECK_EQ(async_executor_configure(mail, &plain), 0);
    async_shutdown();
    CHECK_TEXT(place_of(where_mail_async()).thread, "mail-1");
    unlink(file.path);
}
