/* Thread hooks that are set or changed while the threads are running. */
#include "fixture.h"

struct hooks {
    atomic_int started, stopped, unpaired;
};

static _Thread_local struct hooks *started_for;

static void on_start(void *context)
{
    struct hooks *hooks = context;
    hooks->unpaired += started_for != NULL;
    started_for = hooks;
    hooks->started++;
}

static void on_stop(void *context)
{
    struct hooks *hooks = context;
    hooks->unpaired += started_for != hooks;
    started_for = NULL;
    hooks->stopped++;
}

/* NULL removes them. */
static void set_hooks(async_executor *executor, struct hooks *hooks)
{
    struct async_config config = async_executor_config(executor);
    config.on_thread_start = hooks ? on_start : NULL;
    config.on_thread_stop = hooks ? on_stop : NULL;
    config.context = hooks;
    CHECK_EQ(async_executor_configure(executor, &config), 0);
}

static int has_started_for(void *hooks)
{
    return started_for == hooks;
}

struct meeting {
    struct latch all;
    struct hooks *hooks;
};

static int meet_and_look(void *context)
{
    struct meeting *meeting = context;
    latch_meet(&meeting->all);
    return has_started_for(meeting->hooks);
}

static void check_every_thread(async_executor *executor, struct hooks *hooks)
{
    size_t threads = async_executor_config(executor).max_pool_size;
    struct meeting meeting = {LATCH(threads), hooks};
    ASYNC_FUTURE(int) calls[2];
    for (size_t i = 0; i < threads; i++)
        calls[i] = run_async(meet_and_look, &meeting);
    for (size_t i = 0; i < threads; i++)
        CHECK_GIVES(calls[i], true);
    CHECK_EQ(async_executor_await_idle(executor, ASYNC_FOREVER), 0);
}

static void check_paired(const struct hooks *hooks)
{
    CHECK_EQ(hooks->stopped, hooks->started);
    CHECK_EQ(hooks->unpaired, 0);
}

static async_executor *use_prestarted(size_t index)
{
    struct kind kind = kind_at(index);
    label("%s", kind.name);
    kind.config.prestart = kind.config.core_pool_size > 0;
    async_executor *executor = use(kind.config);
    CHECK_EQ(async_executor_stats(executor).threads, kind.config.core_pool_size);
    return executor;
}

TEST(hooks_that_are_set_after_prestart_run_before_each_workers_next_call_and_pair_up)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct hooks first = {0}, second = {0};
        async_executor *executor = use_prestarted(i);
        set_hooks(executor, &first);
        check_every_thread(executor, &first);
        set_hooks(executor, &second);
        check_every_thread(executor, &second);
        set_hooks(executor, NULL);
        check_every_thread(executor, NULL);
        set_hooks(executor, &first);
        check_every_thread(executor, &first);
        CHECK_EQ(async_shutdown(), 0);
        check_paired(&first);
        check_paired(&second);
    }
}

TEST(a_worker_that_never_ran_the_start_hook_does_not_run_the_stop_hook)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct hooks hooks = {0};
        set_hooks(use_prestarted(i), &hooks);
        CHECK_EQ(async_shutdown(), 0);
        check_paired(&hooks);
    }
}

TEST(retuning_an_executor_does_not_run_its_hooks_again)
{
    struct hooks hooks = {0};
    async_executor *executor = use_one_thread();
    for (int i = 0; i < 3; i++) {
        set_hooks(executor, &hooks);
        check_every_thread(executor, &hooks);
    }
    CHECK_EQ(hooks.started, 1);
    CHECK_EQ(async_shutdown(), 0);
    check_paired(&hooks);
}

static int ask_a_borrower(void *hooks)
{
    return outcome(run_async(has_started_for, hooks));
}

TEST(a_spare_thread_that_is_used_again_takes_up_new_hooks)
{
    struct hooks hooks[2] = {{0}};
    async_executor *executor = use_one_thread();
    for (size_t i = 0; i < 10; i++) {
        set_hooks(executor, &hooks[i % 2]);
        CHECK_GIVES(run_async(ask_a_borrower, &hooks[i % 2]), true);
    }
    CHECK_EQ(async_shutdown(), 0);
    check_paired(&hooks[0]);
    check_paired(&hooks[1]);
}

TEST(hooks_pair_up_when_they_are_changed_under_load)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct hooks hooks[2] = {{0}};
        async_executor *executor = use_prestarted(i);
        for (size_t change = 0; change < 30; change++) {
            async_release(run_async(wait_for_default, NULL));
            set_hooks(executor, &hooks[change % 2]);
            CHECK_GIVES(run_async(has_started_for, &hooks[change % 2]), true);
        }
        CHECK_EQ(async_shutdown(), 0);
        check_paired(&hooks[0]);
        check_paired(&hooks[1]);
    }
}
