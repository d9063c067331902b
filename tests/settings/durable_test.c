/* The keys of a durable executor, and what a change of type does to them. */
#include "resolving.h"

#include <string.h>

#define JOBS "[jobs]\ntype = durable\nstore = jobs.db\n"
#define SUBMITTER                                                                               \
    JOBS "pool-size = 0\nblock-timeout = 1s\nawait-termination = 2s\nlease = 1s\nstack-size = " \
         "1MB\n"

static const struct marked_function stored = {"f", "jobs", 0, false, true};
static const struct marked_function plain = {"f", "jobs", 0, false, false};

static struct settings_store store_of(struct input input)
{
    const struct outcome *outcome = resolve(input);
    CU_ASSERT_FATAL(!outcome->status && outcome->settings.count == 2);
    return outcome->settings.executors[1].store;
}

TEST(a_durable_executor_has_its_own_defaults)
{
    struct settings_store store = store_of(INPUT(JOBS));
    CU_ASSERT_STRING_EQUAL(store.address, "jobs.db");
    CU_ASSERT(store.lease == async_seconds(30).ns && store.max_crashes == 5);
    CU_ASSERT_EQUAL(store.keep_results, async_seconds(86400).ns);

    struct async_config config = CONFIG("jobs", JOBS, .cpus = 12);
    CU_ASSERT(config.type == ASYNC_TYPE_DURABLE);
    CU_ASSERT(config.core_pool_size == 12 && config.max_pool_size == 12);
    CU_ASSERT(config.queue_capacity == ASYNC_UNBOUNDED && config.queue_memory == ASYNC_UNBOUNDED);
    CU_ASSERT_EQUAL(config.block_timeout.ns, async_seconds(10).ns);
    CU_ASSERT_EQUAL(config.await_termination.ns, async_seconds(20).ns);
}

TEST(durable_keys_come_from_files_and_variables)
{
    struct settings_store store = store_of(
        INPUT(JOBS "keep-results = 0", .run = "jobs.maxCrashes = 1000",
              .variables = {"ASYNC_JOBS_STORE=postgresql:///app", "ASYNC_JOBS_LEASE=100ms"}));
    CU_ASSERT_STRING_EQUAL(store.address, "postgresql:///app");
    CU_ASSERT(store.lease == async_millis(100).ns && store.max_crashes == 1000 &&
              !store.keep_results);
    store = store_of(INPUT(JOBS "lease = 1d", .variables = {"ASYNC_JOBS_KEEP_RESULTS=forever"}));
    CU_ASSERT(store.lease == async_seconds(86400).ns && store.keep_results == INT64_MAX);

    struct async_config config = CONFIG("jobs", SUBMITTER);
    CU_ASSERT(config.core_pool_size == 0 && config.max_pool_size == 1);
    config = CONFIG("jobs", SUBMITTER, .variables = {"ASYNC_JOBS_POOL_SIZE=3"});
    CU_ASSERT(config.core_pool_size == 3 && config.max_pool_size == 3);
}

TEST(bad_durable_keys_are_refused)
{
    ASSERT_REFUSED("a.ini:2: error: type durable needs a store", "[jobs]\ntype = durable");
    ASSERT_REFUSED("store does not apply to type pool; use type = durable", "a.store = a.db");
    ASSERT_REFUSED("give 100ms to 1d", JOBS "lease = 99ms");
    ASSERT_REFUSED("give 100ms to 1d", JOBS "lease = 24h1ns");
    ASSERT_REFUSED("give 100ms to 1d", JOBS "lease = forever");
    ASSERT_REFUSED("give 100ms to 1d", JOBS "lease = 999999999d");
    ASSERT_REFUSED("needs a unit", JOBS "lease = 30");
    ASSERT_REFUSED("give 1 to 1000", JOBS "max-crashes = 0");
    ASSERT_REFUSED("give 1 to 1000", JOBS "max-crashes = 1001");
    ASSERT_REFUSED("a.ini:4: error: block-timeout 0 does not apply", JOBS "block-timeout = 0");
    ASSERT_REFUSED("queue-capacity does not apply to type durable", JOBS "queue-capacity = 5");
    ASSERT_REFUSED("queue-memory does not apply to type durable", JOBS "queue-memory = 5MB");
    ASSERT_REFUSED("rejection-policy does not apply", JOBS "rejection-policy = block");
    ASSERT_REFUSED("; use pool-size", JOBS "max-pool-size = 5");
    ASSERT_REFUSED("duplicate key: store", JOBS "store = jobs.db");
    ASSERT_REFUSED("store = b.db for 'jobs' conflicts with store = jobs.db at a.ini:3", JOBS,
                   .b = "jobs.store = b.db");
    ASSERT_ALIKE(JOBS, JOBS, .b = "jobs.store = 'jobs.db'");
}

TEST(a_run_time_layer_can_give_any_other_type)
{
    for (enum async_executor_type type = ASYNC_TYPE_POOL; type < ASYNC_TYPE_DURABLE; type++) {
        char variable[64], line[64], clean[96];
        snprintf(variable, sizeof variable, "ASYNC_JOBS_TYPE=%s", async__settings_type_name(type));
        snprintf(line, sizeof line, "jobs.type = %s", async__settings_type_name(type));
        bool has_threads = type != ASYNC_TYPE_SYNC && type != ASYNC_TYPE_EXTERNAL;
        snprintf(clean, sizeof clean, "%s\n%s", line, has_threads ? "jobs.stack-size = 1MB" : "");
        ASSERT_ALIKE(clean, SUBMITTER, .variables = {variable, "ASYNC_JOBS_STORE=other.db"});
        ASSERT_ALIKE(clean, SUBMITTER, .variables = {"ASYNC_JOBS_POOL_SIZE=0", variable});
        ASSERT_ALIKE(clean, SUBMITTER, .run = line, .variables = {"ASYNC_JOBS_LEASE=5s"});
        ASSERT_ALIKE(clean, JOBS, .run = "jobs.core-pool-size = 0\njobs.stack-size = 1MB",
                     .variables = {variable});
    }
    struct async_config config =
        CONFIG("jobs", JOBS "pool-size = 3",
               .variables = {"ASYNC_JOBS_TYPE=fixed", "ASYNC_JOBS_AWAIT_TERMINATION=1s"});
    CU_ASSERT(config.core_pool_size == 3 && config.await_termination.ns == async_seconds(1).ns);
}

TEST(only_generated_functions_can_be_durable)
{
    struct input input = INPUT("[jobs]\nqueue-capacity = 5", .marked = {plain},
                               .variables = {"ASYNC_JOBS_TYPE=durable", "ASYNC_JOBS_STORE=a.db"});
    CU_ASSERT(is_refused(input, "ASYNC_JOBS_TYPE: error: 'jobs' cannot become durable"));
    CU_ASSERT(is_refused(input, "put 'type = durable' in the settings given to the generator"));
    for (input.stage = SETTINGS_FOR_HEADERS; input.stage <= SETTINGS_FOR_PROGRAM; input.stage++)
        CU_ASSERT(warns(input, NULL));
    input.stage = SETTINGS_FOR_RUN;
    input.marked[0] = stored;
    CU_ASSERT(warns(input, NULL));
    ASSERT_QUIET(JOBS, .marked = {plain}, .variables = {"ASYNC_JOBS_TYPE=durable"});
}

TEST(retries_default_to_five_on_a_durable_executor)
{
    CU_ASSERT_EQUAL(POLICY("f", "jobs", JOBS).max_retries, 5);
    CU_ASSERT_EQUAL(POLICY("f", "jobs", JOBS "timeout = 1s\n[function f]").max_retries, 5);
    CU_ASSERT_EQUAL(POLICY("f", "default", JOBS "[function f]").max_retries, 0);
    CU_ASSERT_EQUAL(POLICY("f", "jobs", JOBS "max-retries = 0").max_retries, 0);
    CU_ASSERT_EQUAL(POLICY("f", "jobs", JOBS "function.f.max-retries = 2").max_retries, 2);
    CU_ASSERT_EQUAL(POLICY("f", "jobs", JOBS, .run = "jobs.type = pool").max_retries, 0);
    CU_ASSERT_EQUAL(POLICY("f", "jobs", JOBS, .marked = {{"f", "jobs", 1, true, true}}).max_retries,
                    0);
}

TEST(unique_needs_a_durable_executor)
{
    static const char unique[] = JOBS "[function f]\nunique = yes";
    CU_ASSERT(POLICY("f", "jobs", unique, .marked = {stored}).is_unique);
    CU_ASSERT(!POLICY("g", "jobs", unique).is_unique);
    CU_ASSERT(
        !POLICY("f", "jobs", unique, .variables = {"ASYNC_FUNCTION_F_UNIQUE=none"}).is_unique);
    CU_ASSERT(!POLICY("f", "jobs", unique, .run = "jobs.type = sync").is_unique);
    ASSERT_QUIET(unique, .marked = {stored}, .run = "jobs.type = sync");

    static const char on_a_pool[] = "[jobs]\n[function f]\nunique = true";
    ASSERT_REFUSED("a.ini:3: error: 'f' cannot be unique", on_a_pool, .marked = {plain},
                   .stage = SETTINGS_FOR_HEADERS);
    ASSERT_REFUSED("run.ini:3: error: 'f' cannot be unique", NULL, .run = on_a_pool,
                   .marked = {plain});
    ASSERT_WARNS("'f' will not be unique", on_a_pool, .marked = {plain});
    ASSERT_QUIET("[jobs]\nfunction.f.unique = false", .marked = {plain});
    ASSERT_REFUSED("unique is a key of a function", JOBS "unique = true");
    ASSERT_REFUSED("is not true or false", "function.f.unique = maybe");
}

TEST(a_policy_has_the_text_of_its_cron_and_knows_the_stores_codes)
{
    CU_ASSERT_STRING_EQUAL(POLICY("f", NULL, "function.f.cron = 0  3 * * MON").cron_text,
                           "0 3 * * MON");
    CU_ASSERT_STRING_EQUAL(POLICY("f", NULL, "function.f.cron = none").cron_text, "");
    struct code_list list = POLICY("f", "jobs",
                                   JOBS "retry-on = ASYNC_ESTORE ASYNC_EINDOUBT ASYNC_EEXPIRED "
                                        "ASYNC_EUNKNOWN ASYNC_ECRASHED ASYNC_EMISMATCH")
                                .retry_on;
    CU_ASSERT(list.count == 6 && list.codes[0] == ASYNC_EMISMATCH && list.codes[5] == ASYNC_ESTORE);
}

static bool is_refused_in_code(struct async_config config, const char *part)
{
    struct settings_errors errors;
    return async__settings_check("jobs", &config, &errors) && strstr(errors.text, part);
}

TEST(a_durable_configuration_from_code_keeps_its_shape)
{
    const struct async_config usual = async__settings_defaults(ASYNC_TYPE_DURABLE, 2);
    struct async_config config = usual;
    CU_ASSERT(!is_refused_in_code(config, ""));
    config.core_pool_size = 0;
    CU_ASSERT(is_refused_in_code(config, "has one size"));
    config.max_pool_size = 1;
    CU_ASSERT(!is_refused_in_code(config, ""));
    config.block_timeout.ns = 0;
    CU_ASSERT(is_refused_in_code(config, "block-timeout 0"));
    config = usual;
    config.queue_capacity = 5;
    CU_ASSERT(is_refused_in_code(config, "queue-capacity does not apply"));
    config = usual;
    config.rejection_policy[0] = ASYNC_POLICY_CALLER_RUNS;
    CU_ASSERT(is_refused_in_code(config, "do not apply to type durable"));
}
