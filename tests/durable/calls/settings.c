/* Run-time settings: doing without the store, layers with errors, and retuning. */
#include "fixture.h"

#include "capture.h"
#include "scratch.h"

#include <sys/stat.h>
#include <unistd.h>

static void check_without_store(void)
{
    ASYNC_FUTURE(int) first = once_async(1, RETURN), second = once_async(1, RETURN);
    struct id id = ID_OF(first);
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 1);
    CHECK_EQ(board->logged, 2);
    CHECK(!strcmp(board->entries[0].id, id.text) != !strcmp(board->entries[1].id, id.text));
    CHECK_ENDS(async_find_call(once, id.text), ASYNC_EUNKNOWN);
    CHECK_GIVES(add_then(pass_on_async(2, RETURN), 1), 3);
    CHECK_EQ(async_executor_store_stats(jobs(), &(struct async_store_stats){0}), ASYNC_EINVAL);
    await_idle();
    CHECK(access(store_address(), F_OK) != 0);
}

TEST(a_pool_or_sync_executor_needs_no_store)
{
    const char *types[] = {"[jobs]\ntype = pool\n[mail]\ntype = pool\n",
                           "[jobs]\ntype = sync\n[mail]\ntype = sync\n"};
    for (size_t i = 0; i < COUNT(types); i++) {
        label("%s", types[i]);
        start(types[i]);
        check_without_store();
        CHECK_ENDS(act_async(1, FAIL_TWICE), EIO);
        CHECK_EQ(async_shutdown(), 0);
        memset(board, 0, sizeof *board);
    }
    start("[jobs]\ntype = pool\nmax-retries = 2\n");
    CHECK_GIVES(act_async(1, FAIL_TWICE), 1);
    CHECK(*board->entries[0].id && strcmp(board->entries[0].id, board->entries[2].id) == 0);
}

TEST(forcing_calls_to_be_synchronous_needs_no_store)
{
    setenv("ASYNC_FORCE_SYNC", "1", 1);
    start_producer();
    check_without_store();
    CHECK_EQ(async_shutdown(), 0);
    unsetenv("ASYNC_FORCE_SYNC");
}

static void check_calls_fail(int code, const char *text)
{
    CHECK_ENDS(act_async(1, RETURN), code);
    CHECK_CONTAINS(async_last_error(), text);
    note(2);
    CHECK_EQ(next_uncaught().code, code);
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int) member = act_async(3, RETURN);
    CHECK_EQ(async_batch_close(batch), code);
    CHECK_ENDS(member, code);
    CHECK_GIVES(plain_step_async(4), 4);
}

TEST(a_layer_with_an_error_stops_calls_until_a_reload)
{
    store_address();
    struct scratch bad = scratch_file("[jobs]\nleese = 1s\n"), good = scratch_file("");
    setenv("ASYNC_SETTINGS", bad.path, 1);
    capture_stderr();
    CHECK_EQ(async_init(), ASYNC_ESETTINGS);
    check_calls_fail(ASYNC_ESETTINGS, "another store");
    CHECK_EQ(async_executor_await_idle(jobs(), ASYNC_FOREVER), ASYNC_ESETTINGS);
    free(captured_stderr());
    CHECK_EQ(async_reload(good.path), 0);
    CHECK_GIVES(act_async(5, RETURN), 5);
    CHECK_EQ(async_shutdown(), 0);
    unsetenv("ASYNC_SETTINGS");
    unlink(bad.path);
    unlink(good.path);
}

static void check_unusable(const char *address, int code, const char *text)
{
    label("%s", address);
    setenv("ASYNC_JOBS_STORE", address, 1);
    capture_stderr();
    CHECK_EQ(restart_with(""), code);
    CHECK_CONTAINS(async_last_error(), text);
    CHECK_EQ(async_serve(), code);
    check_calls_fail(code, text);
    CHECK_EQ(shut_down(), 0);
    free(captured_stderr());
}

TEST(an_unusable_store_is_found_at_the_start)
{
    start_producer();
    CHECK_EQ(shut_down(), 0);
    set_format(999);
    check_unusable(store_address(), ASYNC_ESTORE, "999");
    check_unusable("redis://elsewhere", ASYNC_ESETTINGS, "kind of store");
}

static int reload(const char *settings)
{
    struct scratch file = scratch_file(settings);
    int code = async_reload(file.path);
    unlink(file.path);
    return code;
}

TEST(a_reload_changes_the_workers_and_the_policies)
{
    start_producer();
    ASYNC_FUTURE(int) call = act_async(1, FAIL_TWICE);
    CHECK_EQ(reload(WORKERS(1) "max-retries = 1\n[function once]\nunique = false\n"), 0);
    CHECK_ENDS(call, EIO);
    CHECK_EQ(board->logged, 2);
    once_fire(2, HOLD);
    once_fire(2, HOLD);
    once_fire(2, HOLD);
    AWAIT(board->running == 1);
    CHECK_EQ(reload(WORKERS(3)), 0);
    AWAIT(board->running == 3);
    CHECK_EQ(reload(WORKERS(0)), 0);
    board->is_open = true;
    await_idle();
    note(3);
    CHECK_EQ(async_executor_await_idle(jobs(), async_millis(30)), ASYNC_ETIMEOUT);
}

TEST(a_reload_cannot_change_the_type_or_the_store)
{
    start("");
    CHECK_EQ(reload("[jobs]\ntype = pool\n"), ASYNC_ESETTINGS);
    setenv("ASYNC_JOBS_STORE", scratch_path("other.db"), 1);
    CHECK_EQ(reload(""), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "cannot change");
    CHECK_GIVES(add_async(1, 2), 3);
    CHECK_EQ(rows(), 1);
}

TEST(code_can_retune_a_durable_executor_but_not_create_one)
{
    start_producer();
    ASYNC_FUTURE(int) call = add_async(1, 2);
    struct async_config config = async_executor_config(jobs());
    config.core_pool_size = config.max_pool_size = 2;
    CHECK_EQ(async_executor_configure(jobs(), &config), 0);
    CHECK_GIVES(call, 3);
    CHECK(!async_executor_create("made", &config));
    CHECK_CONTAINS(async_last_error(), "only the settings");
}

TEST(a_new_file_is_private_and_stays_where_the_runtime_started)
{
    store_address();
    char *before = getcwd(NULL, 0);
    CHECK_EQ(chdir(scratch_path(".")), 0);
    setenv("ASYNC_JOBS_STORE", "relative.db", 1);
    capture_stderr();
    start("");
    CHECK_EQ(chdir(before), 0);
    CHECK_EQ(reload(""), 0);
    CHECK_GIVES(add_async(1, 2), 3);
    char *said = captured_stderr();
    CHECK_CONTAINS(said, "/relative.db");
    struct stat status;
    CHECK(stat(scratch_path("relative.db"), &status) == 0 && !(status.st_mode & 077));
    CHECK(access("relative.db", F_OK) != 0);
    free(said);
    free(before);
}
