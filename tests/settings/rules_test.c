/* Defaults, and the rules between keys, for files and for structs made in code. */
#include "resolving.h"

#include <string.h>

static bool has_sizes(struct async_config config, unsigned core, unsigned max)
{
    return config.core_pool_size == core && config.max_pool_size == max;
}

TEST(the_defaults_lose_no_call)
{
    struct async_config config = CONFIG("default", "");
    CU_ASSERT(config.type == ASYNC_TYPE_POOL && config.queue_capacity == 65536);
    CU_ASSERT(config.rejection_policy[0] == ASYNC_POLICY_BLOCK &&
              config.block_timeout.ns == INT64_MAX);
    CU_ASSERT(config.wait_for_tasks_to_complete_on_shutdown &&
              config.await_termination.ns == INT64_MAX);
    CU_ASSERT(config.keep_alive.ns == async_seconds(60).ns && config.stack_size == 8 << 20);
    CU_ASSERT_STRING_EQUAL(config.thread_name_prefix, "default-");
    CU_ASSERT(has_sizes(config, 8, 8));
    CU_ASSERT(has_sizes(CONFIG("default", "", .cpus = 48), 48, 48));
}

TEST(each_type_has_its_shape)
{
    static const struct {
        const char *text;
        enum async_executor_type type;
        unsigned core, max;
        size_t queue;
    } rows[] = {
        {"a.type=fixed", ASYNC_TYPE_FIXED, 8, 8, 65536},
        {"a.type=fixed\na.pool-size=3", ASYNC_TYPE_FIXED, 3, 3, 65536},
        {"a.core-pool-size=3\na.type=fixed\na.queue-capacity=1", ASYNC_TYPE_FIXED, 3, 3, 1},
        {"a.type=cached", ASYNC_TYPE_CACHED, 0, 1024, 0},
        {"a.type=cached\na.max-pool-size=5", ASYNC_TYPE_CACHED, 0, 5, 0},
        {"a.type=single", ASYNC_TYPE_SINGLE, 1, 1, 65536},
        {"a.type=thread-per-task", ASYNC_TYPE_THREAD_PER_TASK, 0, 1024, 0},
        {"a.type=thread-per-task\na.concurrency-limit=4", ASYNC_TYPE_THREAD_PER_TASK, 0, 4, 0},
        {"a.type=scheduled", ASYNC_TYPE_SCHEDULED, 8, 8, 65536},
        {"a.type=fork-join", ASYNC_TYPE_FORK_JOIN, 2, 2, 65536},
        {"a.type=fork-join\na.parallelism=1", ASYNC_TYPE_FORK_JOIN, 1, 1, 65536},
        {"a.type=sync", ASYNC_TYPE_SYNC, 0, 0, 0},
        {"a.type=external\na.queue-capacity=9", ASYNC_TYPE_EXTERNAL, 0, 0, 9},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct async_config a = CONFIG("a", rows[i].text);
        CU_ASSERT(a.type == rows[i].type && a.queue_capacity == rows[i].queue);
        CU_ASSERT(has_sizes(a, rows[i].core, rows[i].max));
        CU_ASSERT_EQUAL(a.keep_alive.ns,
                        a.type == ASYNC_TYPE_THREAD_PER_TASK ? 0 : async_seconds(60).ns);
    }
}

TEST(a_size_given_alone_moves_the_other_to_fit)
{
    CU_ASSERT(has_sizes(CONFIG("a", "a.core-pool-size=20"), 20, 20));
    CU_ASSERT(has_sizes(CONFIG("a", "a.max-pool-size=3"), 3, 3));
    CU_ASSERT(has_sizes(CONFIG("a", "a.max-pool-size=20\na.queue-capacity=5"), 8, 20));
    CU_ASSERT(has_sizes(CONFIG("a", "a.max-pool-size=20\na.queue-capacity=5", .cpus = 64), 20, 20));
    CU_ASSERT(has_sizes(CONFIG("a", "a.core-pool-size=2\na.queue-capacity=5"), 2, 8));
}

TEST(a_pool_that_cannot_grow_has_no_spare_maximum)
{
    CU_ASSERT(has_sizes(CONFIG("a", "a.core-pool-size=2"), 2, 2));
    CU_ASSERT(has_sizes(CONFIG("a", "a.core-pool-size=2\na.queue-capacity=unbounded"), 2, 2));
    CU_ASSERT(has_sizes(CONFIG("a", "a.core-pool-size=0"), 0, 1));
}

TEST(a_maximum_with_no_effect_is_refused_on_every_machine)
{
    ASSERT_REFUSED("a.ini:3: error: max-pool-size 4 would have no effect",
                   "[a]\ncore-pool-size=2\nmax-pool-size=4");
    ASSERT_REFUSED("queue-capacity is unbounded (set at a.ini:2)",
                   "a.max-pool-size=9\na.queue-capacity=unbounded");
    ASSERT_REFUSED("left at its default", "a.max-pool-size=9", .cpus = 64);
    CU_ASSERT(has_sizes(CONFIG("a", "a.max-pool-size=8", .cpus = 64), 8, 8));
    CU_ASSERT(has_sizes(CONFIG("a", "a.max-pool-size=9\na.growth=eager"), 8, 9));
    CU_ASSERT(has_sizes(CONFIG("a", "a.max-pool-size=9\na.queue-capacity=65536"), 8, 9));
}

TEST(a_key_that_does_not_apply_is_refused)
{
    static const char *const rows[][2] = {
        {"[a]\ntype=single\ncore-pool-size=2",
         "a.ini:3: error: core-pool-size does not apply to type single (set at a.ini:2)"},
        {"a.pool-size=2", "pool-size does not apply to type pool; use core-pool-size"},
        {"a.type=fixed\na.max-pool-size=2", "; use pool-size"},
        {"a.type=cached\na.queue-capacity=2", "queue-capacity does not apply to type cached"},
        {"a.type=thread-per-task\na.keep-alive=2s", "keep-alive does not apply"},
        {"a.type=sync\na.rejection-policy=abort", "rejection-policy does not apply to type sync"},
        {"a.type=external\na.stack-size=1MB", "stack-size does not apply to type external"},
        {"a.type=external\na.queue-capacity=0", "a.ini:2: error: queue-capacity 0 does not apply"},
        {"a.order=fifo", "order does not apply to type pool"},
        {"a.type=fixed\na.keep-alive=2s", "without allow-core-thread-timeout = true"},
        {"a.rejection-policy=abort\na.block-timeout=2s", "without block in the rejection-policy"},
        {"a.type=fork-join\na.parallelism=0", "a.ini:2: error: type fork-join needs at least 1"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        ASSERT_REFUSED(rows[i][1], rows[i][0]);
    CU_ASSERT_EQUAL(CONFIG("a", "[a]\ntype=fixed\nkeep-alive=2ns\nallow-core-thread-timeout=true")
                        .keep_alive.ns,
                    2);
}

TEST(a_policy_may_not_take_calls_off_an_ordered_executor)
{
    ASSERT_REFUSED("a.ini:2: error: rejection-policy caller-runs does not apply to type single",
                   "a.type=single\na.rejection-policy=caller-runs");
    ASSERT_REFUSED("out of order", "a.type=single\na.rejection-policy=report,new-thread");
    ASSERT_REFUSED("off the executor's own thread",
                   "a.type=external\na.rejection-policy=caller-runs");
    ASSERT_REFUSED("off the executor's own thread",
                   "a.type=external\na.rejection-policy=new-thread");
}

TEST(a_policy_that_is_never_reached_is_refused)
{
    ASSERT_REFUSED("a.ini:1: error: rejection-policy report is never reached: abort never",
                   "a.rejection-policy=abort,report");
    ASSERT_REFUSED("caller-runs never passes", "a.rejection-policy=caller-runs,abort");
    ASSERT_REFUSED("discard never passes", "a.rejection-policy=report,discard,abort");
    ASSERT_REFUSED("without a block-timeout", "a.rejection-policy=block,abort");
}

static bool check_says(const char *name, const struct async_config *config, const char *part)
{
    struct settings_errors errors;
    return async__settings_check(name, config, &errors) == ASYNC_ESETTINGS &&
           strstr(errors.text, part);
}

#define ASSERT_CHANGE_REFUSED(kind, change, part)                                    \
    do {                                                                             \
        struct async_config config = async__settings_defaults(ASYNC_TYPE_##kind, 2); \
        config.change;                                                               \
        CU_ASSERT(check_says("a", &config, part));                                   \
    } while (0)

TEST(a_struct_must_keep_the_shape_of_its_type)
{
    ASSERT_CHANGE_REFUSED(
        SINGLE, max_pool_size = 2,
        "executor 'a': error: max-pool-size does not apply to type single; leave it at 1");
    ASSERT_CHANGE_REFUSED(FIXED, core_pool_size = 2, "type fixed has one size");
    ASSERT_CHANGE_REFUSED(SCHEDULED, max_pool_size = 9, "type scheduled has one size");
    ASSERT_CHANGE_REFUSED(FORK_JOIN, core_pool_size = 1, "type fork-join has one size");
    ASSERT_CHANGE_REFUSED(CACHED, queue_capacity = 1, "queue-capacity does not apply");
    ASSERT_CHANGE_REFUSED(CACHED, core_pool_size = 1, "core-pool-size does not apply");
    ASSERT_CHANGE_REFUSED(THREAD_PER_TASK, keep_alive.ns = 1, "keep-alive does not apply");
    ASSERT_CHANGE_REFUSED(FIXED, eager_growth = true, "growth does not apply");
    ASSERT_CHANGE_REFUSED(POOL, fifo = true, "order does not apply");
    ASSERT_CHANGE_REFUSED(SINGLE, rejection_policy[0] = ASYNC_POLICY_CALLER_RUNS, "out of order");
}

TEST(a_struct_is_held_to_the_ranges_of_a_file)
{
    ASSERT_CHANGE_REFUSED(POOL, type = (enum async_executor_type)99, "the type is not");
    ASSERT_CHANGE_REFUSED(POOL, core_pool_size = 9, "core-pool-size 9 is above max-pool-size 8");
    ASSERT_CHANGE_REFUSED(POOL, max_pool_size = 0, "max-pool-size is out of range");
    ASSERT_CHANGE_REFUSED(POOL, max_pool_size = 32768, "max-pool-size is out of range");
    ASSERT_CHANGE_REFUSED(POOL, queue_capacity = SIZE_MAX - 1, "queue-capacity is out of range");
    ASSERT_CHANGE_REFUSED(POOL, block_timeout.ns = -1, "cannot be negative");
    ASSERT_CHANGE_REFUSED(POOL, stack_size = 0, "stack-size is out of range");
    ASSERT_CHANGE_REFUSED(POOL, thread_priority = 20, "thread-priority is out of range");
    ASSERT_CHANGE_REFUSED(POOL, rejection_policy[1] = (enum async_policy)99, "not an async_policy");
    ASSERT_CHANGE_REFUSED(POOL, rejection_policy[1] = ASYNC_POLICY_ABORT, "is never reached");

    struct async_config config = async__settings_defaults(ASYNC_TYPE_POOL, 2);
    CU_ASSERT(check_says(NULL, &config, "name is empty"));
    CU_ASSERT(check_says("a b", &config, "may hold only"));
    CU_ASSERT(check_says("a", NULL, "is NULL"));
    memset(config.thread_name_prefix, 'p', sizeof config.thread_name_prefix);
    CU_ASSERT(check_says("a", &config, "thread-name-prefix is longer"));
}

TEST(a_struct_may_have_a_spare_maximum_unless_its_queue_is_unbounded)
{
    struct settings_errors errors;
    struct async_config config = async__settings_defaults(ASYNC_TYPE_POOL, 2);
    config.max_pool_size = 20;
    CU_ASSERT_EQUAL(async__settings_check("a", &config, &errors), 0);
    config.queue_capacity = ASYNC_UNBOUNDED;
    CU_ASSERT(check_says("a", &config, "max-pool-size 20 would have no effect"));
    config.eager_growth = true;
    CU_ASSERT_EQUAL(async__settings_check("a", &config, &errors), 0);
}
