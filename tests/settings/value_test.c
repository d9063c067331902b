/* Each kind of value. */
#include "resolving.h"

#include <string.h>

#define SECONDS INT64_C(1000000000)

static const char *line_of(const char *key, const char *value)
{
    static char line[256];
    snprintf(line, sizeof line, "a.%s = %s", key, value);
    return line;
}

TEST(durations_take_units_fractions_and_sums)
{
    static const struct {
        const char *text;
        int64_t ns;
    } rows[] = {{"0", 0},
                {"7ns", 7},
                {"7us", 7000},
                {"250ms", 250000000},
                {"60s", 60 * SECONDS},
                {"60 S", 60 * SECONDS},
                {"1.5s", 1500000000},
                {"0.000000001s", 1},
                {"5m", 300 * SECONDS},
                {"2h", 7200 * SECONDS},
                {"1d", 86400 * SECONDS},
                {"1m 30s", 90 * SECONDS},
                {"PT1M30S", 90 * SECONDS},
                {"9223372036854775806ns", INT64_MAX - 1},
                {"Forever", INT64_MAX}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        CU_ASSERT_EQUAL(CONFIG("a", line_of("keep-alive", rows[i].text)).keep_alive.ns, rows[i].ns);
    CU_ASSERT_EQUAL(CONFIG("a", "a.keep-alive-seconds=5").keep_alive.ns, 5 * SECONDS);
    CU_ASSERT_EQUAL(CONFIG("a", "a.awaitTerminationSeconds=5").await_termination.ns, 5 * SECONDS);
}

TEST(a_bad_value_is_refused_with_its_cause)
{
    static const char *const rows[][3] = {
        {"keep-alive", "60", "a.ini:1: error: keep-alive: '60' needs a unit"},
        {"keep-alive", "1m30", "needs a unit"},
        {"keep-alive", "-1s", "is not a duration"},
        {"keep-alive", "1,5s", "is not a duration"},
        {"keep-alive", "3 weeks", "is not a duration"},
        {"keep-alive", "9223372037s", "is out of range"},
        {"keep-alive", "9223372036s 1s", "is out of range"},
        {"keep-alive", "9223372036.9s", "is out of range"},
        {"keep-alive-seconds", "60s", "is not a whole number"},
        {"keep-alive-seconds", "9223372037", "is out of range"},
        {"core-pool-size", "seven",
         "a.ini:1: error: core-pool-size: 'seven' is not a whole number"},
        {"core-pool-size", "7x", "is not a whole number"},
        {"core-pool-size", "7.0", "is not a whole number"},
        {"core-pool-size", "0x10", "is not a whole number"},
        {"core-pool-size", "-1", "is out of range; give 0 to 32767"},
        {"core-pool-size", "32768", "is out of range"},
        {"core-pool-size", "4294967297", "is out of range"},
        {"core-pool-size", "18446744073709551617", "is out of range"},
        {"max-pool-size", "0", "is out of range; give 1 to 32767"},
        {"queue-capacity", "-1", "give 0 to 2147483647, or unbounded"},
        {"queue-capacity", "2147483648", "is out of range"},
        {"queue-capacity", "1,000", "is not a whole number"},
        {"stack-size", "65535", "is out of range; give 64KB to 1GB"},
        {"stack-size", "1025MB", "is out of range"},
        {"stack-size", "99999999999999GB", "is out of range"},
        {"stack-size", "8 megs", "is not a size"},
        {"queue-memory", "0",
         "is out of range; give a size from 1KB up to what memory can hold, or unbounded"},
        {"queue-memory", "99999999999999GB", "is out of range"},
        {"queue-memory", "lots", "is not a size"},
        {"thread-priority", "20", "is out of range; give -20 to 19"},
        {"thread-priority", "-21", "is out of range"},
        {"prestart", "maybe", "is not one of: false, true"},
        {"prestart", "-1", "is not one of"},
        {"type", "fast",
         "is not one of: pool, fixed, cached, single, thread-per-task, scheduled, fork-join, sync, "
         "external"},
        {"growth", "true", "is not one of: queue-first, eager"},
        {"rejection-policy", "report, abrot", "'abrot' is not one of: block, abort"},
        {"rejection-policy", "report,", "'' is not one of"},
        {"rejection-policy", "report,callback,new-thread,discard-oldest,abort", "more than 4"},
        {"thread-name-prefix", "a\tb", "holds a control character"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        ASSERT_REFUSED(rows[i][2], line_of(rows[i][0], rows[i][1]));
}

TEST(numbers_reach_their_limits)
{
    CU_ASSERT_EQUAL(CONFIG("a", "a.core-pool-size=32767").core_pool_size, ASYNC_MAX_THREADS);
    CU_ASSERT_EQUAL(CONFIG("a", "a.core-pool-size=010").core_pool_size, 10);
    CU_ASSERT_EQUAL(CONFIG("a", "a.queue-capacity=0").queue_capacity, 0);
    CU_ASSERT_EQUAL(CONFIG("a", "a.queue-capacity=2147483647").queue_capacity, INT32_MAX);
    CU_ASSERT_EQUAL(CONFIG("a", "a.queue-capacity=unbounded").queue_capacity, ASYNC_UNBOUNDED);
    CU_ASSERT_EQUAL(CONFIG("a", "a.thread-priority=-20").thread_priority, -20);
    CU_ASSERT_EQUAL(CONFIG("a", "a.thread-priority=+19").thread_priority, 19);
}

TEST(sizes_count_in_powers_of_1024)
{
    CU_ASSERT_EQUAL(CONFIG("a", "a.stack-size=64k").stack_size, 65536);
    CU_ASSERT_EQUAL(CONFIG("a", "a.stack-size=1.5 MB").stack_size, 3 << 19);
    CU_ASSERT_EQUAL(CONFIG("a", "a.stack-size=1GiB").stack_size, 1 << 30);
    CU_ASSERT_EQUAL(CONFIG("a", "a.stack-size=100001").stack_size, 100001);
}

TEST(words_set_their_own_fields)
{
    CU_ASSERT(CONFIG("a", "a.prestart=Yes").prestart);
    CU_ASSERT(!CONFIG("a", "a.prestart=off").prestart);
    CU_ASSERT(CONFIG("a", "a.allowCoreThreadTimeOut=1").allow_core_thread_timeout);
    CU_ASSERT(CONFIG("a", "a.growth=eager").eager_growth);
    CU_ASSERT(CONFIG("a", "a.type=fork-join\na.order=fifo").fifo);
    CU_ASSERT(CONFIG("a", "a.missed-runs=catch-up").catch_up);
    CU_ASSERT(!CONFIG("a", "a.waitForTasksToCompleteOnShutdown=false")
                   .wait_for_tasks_to_complete_on_shutdown);
}

TEST(each_policy_has_its_word)
{
    static const struct {
        const char *word;
        enum async_policy policy;
    } rows[] = {{"block", ASYNC_POLICY_BLOCK},
                {"abort", ASYNC_POLICY_ABORT},
                {"caller-runs", ASYNC_POLICY_CALLER_RUNS},
                {"discard", ASYNC_POLICY_DISCARD},
                {"discard-oldest", ASYNC_POLICY_DISCARD_OLDEST},
                {"report", ASYNC_POLICY_REPORT},
                {"new-thread", ASYNC_POLICY_NEW_THREAD},
                {"callback", ASYNC_POLICY_CALLBACK}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct async_config a = CONFIG("a", line_of("rejection-policy", rows[i].word));
        CU_ASSERT(a.rejection_policy[0] == rows[i].policy &&
                  a.rejection_policy[1] == ASYNC_POLICY_END);
    }
    struct async_config a =
        CONFIG("a", "[a]\nrejection-policy=block , report,callback, discard\nblock-timeout=2s");
    CU_ASSERT(a.rejection_policy[1] == ASYNC_POLICY_REPORT &&
              a.rejection_policy[3] == ASYNC_POLICY_DISCARD);
    CU_ASSERT_EQUAL(a.block_timeout.ns, 2 * SECONDS);
}

TEST(a_prefix_stays_text)
{
    static const char *const rows[][2] = {{"%s%n$1\\", "%s%n$1\\"},
                                          {"job#", "job#"},
                                          {"\"job \"", "job "},
                                          {"'#'", "#"},
                                          {"a=b:c", "a=b:c"},
                                          {"\"\"a\"\"", "\"a\""},
                                          {"t\xc3\xa2"
                                           "che-",
                                           "t\xc3\xa2"
                                           "che-"},
                                          {"\"\"", "a-"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        CU_ASSERT_STRING_EQUAL(
            CONFIG("a", line_of("thread-name-prefix", rows[i][0])).thread_name_prefix, rows[i][1]);

    char prefix[ASYNC_MAX_PREFIX + 2] = "";
    memset(prefix, '\'', ASYNC_MAX_PREFIX);
    prefix[0] = 'p';
    CU_ASSERT_STRING_EQUAL(CONFIG("a", line_of("thread-name-prefix", prefix)).thread_name_prefix,
                           prefix);
    prefix[ASYNC_MAX_PREFIX] = 'p';
    ASSERT_REFUSED("is longer than 64 bytes", line_of("thread-name-prefix", prefix));
    ASSERT_REFUSED("starts a comment", "", .variables = {"ASYNC_DEFAULT_THREAD_NAME_PREFIX=a #"});
}
