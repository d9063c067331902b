/* The three layers of settings, as a running program sees them. */
#include "capture.h"
#include "fixture.h"

static struct async_config config_of(const char *name)
{
    return async_executor_config(async_executor_find(name));
}

/* Only while the runtime has no thread that could be reading the environment. */
static void set_variable(const char *name, const char *value)
{
    async_shutdown();
    CHECK_EQ(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

TEST(unlike_spring_the_defaults_are_bounded_and_lose_nothing)
{
    struct async_config config = config_of("default");
    CHECK_EQ(config.type, ASYNC_TYPE_POOL);
    CHECK(config.core_pool_size >= 8);
    CHECK_EQ(config.max_pool_size, config.core_pool_size);
    CHECK_EQ(config.queue_capacity, 65536);
    CHECK_EQ(config.keep_alive.ns, async_seconds(60).ns);
    CHECK_EQ(config.rejection_policy[0], ASYNC_POLICY_BLOCK);
    CHECK(config.wait_for_tasks_to_complete_on_shutdown && !config.allow_core_thread_timeout);
    CHECK_EQ(config.await_termination.ns, ASYNC_FOREVER.ns);
}

TEST(each_layer_overrides_the_one_before_key_by_key)
{
    CHECK_EQ(config_of("mail").core_pool_size, 3);
    CHECK_EQ(config_of("mail").queue_capacity, 7);
    set_variable("ASYNC_MAIL_QUEUE_CAPACITY", "30");
    start("mail.maxPoolSize=6\nmail.queue_capacity=20\n[extra]\ntype=single\n");
    struct async_config mail = config_of("mail");
    CHECK_EQ(mail.core_pool_size, 3);
    CHECK_EQ(mail.max_pool_size, 6);
    CHECK_EQ(mail.queue_capacity, 30);
    CHECK_GIVES(async_submit(async_executor_find("extra"), int, give_answer, NULL), 42);
    set_variable("ASYNC_MAIL_QUEUE_CAPACITY", NULL);
    CHECK_EQ(config_of("mail").max_pool_size, 5);
    CHECK_EQ(config_of("mail").queue_capacity, 7);
}

TEST(spring_boot_keys_configure_the_default_executor)
{
    start("spring.task.execution.pool.core-size=2\nspring.task.execution.pool.max-size=3\n"
          "spring.task.execution.pool.queue-capacity=0\nspring.task.execution.thread-name-prefix="
          "boot-\n");
    CHECK_EQ(stats_of("default").threads, 0);
    occupy(2);
    CHECK_TEXT(place_of(where_async()).thread, "boot-3");
}

TEST(init_returns_a_bad_layers_error_and_can_be_tried_again)
{
    CHECK_EQ(restart_with("[mail]\ncore-pool-size=1\nqueue-capasity=1\n"), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), ":3:");
    CHECK_CONTAINS(async_last_error(), "queue-capacity");
    CHECK_EQ(async_init(), 0);
    CHECK_EQ(async_init(), 0);
    CHECK_EQ(config_of("mail").core_pool_size, 3);

    set_variable("ASYNC_SETTINGS", "tests/runtime/absent.ini");
    CHECK_EQ(async_init(), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "absent.ini");
    set_variable("ASYNC_SETTINGS", NULL);
}

TEST(without_init_a_bad_file_is_reported_and_ignored_whole)
{
    struct scratch file = scratch_file("[mail]\nthread-name-prefix=changed-\nkeep-alive=5\n");
    set_variable("ASYNC_SETTINGS", file.path);
    set_variable("ASYNC_MAIL_QUEUE_CAPACITY", "30");
    capture_stderr();
    struct place place = place_of(where_mail_async());
    char *text = captured_stderr();
    CHECK_TEXT(place.thread, "mail-1");
    CHECK_CONTAINS(text, file.path);
    CHECK_CONTAINS(text, "keep-alive");
    CHECK_EQ(config_of("mail").queue_capacity, 30);
    CHECK_EQ(async_init(), ASYNC_ESETTINGS);
    free(text);
    set_variable("ASYNC_SETTINGS", NULL);
    set_variable("ASYNC_MAIL_QUEUE_CAPACITY", NULL);
    unlink(file.path);
}

TEST(without_init_bad_variables_are_reported_and_the_file_still_applies)
{
    struct scratch file = scratch_file("[mail]\nthread-name-prefix=changed-\n");
    set_variable("ASYNC_SETTINGS", file.path);
    set_variable("ASYNC_MAIL_CORE_POOL_SIZE", "many");
    capture_stderr();
    struct place place = place_of(where_mail_async());
    char *text = captured_stderr();
    CHECK_TEXT(place.thread, "changed-1");
    CHECK_CONTAINS(text, "ASYNC_MAIL_CORE_POOL_SIZE");
    free(text);
    set_variable("ASYNC_SETTINGS", NULL);
    set_variable("ASYNC_MAIL_CORE_POOL_SIZE", NULL);
    unlink(file.path);
}

TEST(force_sync_runs_every_call_on_its_caller_with_the_same_ownership)
{
    set_variable("ASYNC_FORCE_SYNC", "1");
    start("[front]\ntype=external\n");
    CHECK_EQ(place_of(where_mail_async()).thread_id, gettid());
    CHECK_GIVES(on_front_async(thread_id, NULL), gettid());
    CHECK_GIVES(on_back_then_run(async_done(), thread_id, NULL), gettid());
    use_one_thread();
    tick();
    CHECK_EQ(ticks(), 1);
    CHECK_EQ(place_of(where_async()).thread_id, gettid());
    ASYNC_FUTURE(int) chain = consume_then(make_async(5));
    CHECK(async_is_done(chain));
    CHECK_GIVES(chain, 5);
    async_release(make_async(1));
    CHECK_EQ(counted_alive(), 0);
    CHECK_ENDS(sum_async(NULL, -1), ASYNC_EINVAL);
    fail_unseen(EIO);
    CHECK_EQ(uncaught_count(), 1);
    CHECK_UNCAUGHT(1);

    set_variable("ASYNC_FORCE_SYNC", "0");
    CHECK(place_of(where_async()).thread_id != gettid());
    set_variable("ASYNC_FORCE_SYNC", NULL);
}
