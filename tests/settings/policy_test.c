/* The values of policy keys, and the layers that give them. */
#include "resolving.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SECOND INT64_C(1000000000)
#define F(keys) POLICY("f", "default", "[function f]\n" keys)
#define ASSERT_F_REFUSED(part, keys) ASSERT_REFUSED(part, "[function f]\n" keys)

#define EVERY_KEY                                                                          \
    "max-retries = 3\nretry-delay = 250ms\nretry-multiplier = 1.5\nretry-max-delay = 1m\n" \
    "retry-jitter = 10ms\nretry-on = EIO\nno-retry-on = 7, 8\ntimeout = 30s\n"             \
    "rate-limit = 50/s\nrate-burst = 5\n"
#define EVERY_FUNCTION_KEY EVERY_KEY "concurrency-limit = 4\ncron = 0 0 3 * * MON#2\n"

TEST(zeroed_settings_give_the_default_policy)
{
    struct settings_policy policy = async__settings_policy(&(struct settings){0}, "f", NULL);
    CU_ASSERT(!policy.max_retries && policy.retry_delay == SECOND && policy.retry_multiplier == 2);
    CU_ASSERT(policy.retry_max_delay == 300 * SECOND && policy.retry_jitter == -1);
    CU_ASSERT(!policy.retry_on.count && !policy.no_retry_on.count && policy.timeout == INT64_MAX);
    CU_ASSERT(!policy.concurrency_limit && !policy.has_cron);
    CU_ASSERT(!policy.rate.interval && policy.rate.burst == 1);
    CU_ASSERT(!policy.shared_rate.interval && policy.shared_rate.burst == 1);
}

TEST(a_function_section_sets_every_key)
{
    struct settings_policy policy = F(EVERY_FUNCTION_KEY);
    CU_ASSERT(policy.max_retries == 3 && policy.retry_delay == SECOND / 4);
    CU_ASSERT(policy.retry_multiplier == 1.5 && policy.retry_max_delay == 60 * SECOND);
    CU_ASSERT(policy.retry_jitter == SECOND / 100 && policy.timeout == 30 * SECOND);
    CU_ASSERT(policy.retry_on.count == 1 && policy.retry_on.codes[0] == EIO);
    CU_ASSERT(policy.no_retry_on.count == 2 && policy.no_retry_on.codes[1] == 8);
    CU_ASSERT(policy.rate.interval == SECOND / 50 && policy.rate.burst == 5);
    CU_ASSERT(policy.concurrency_limit == 4 && policy.has_cron && !policy.shared_rate.interval);
}

TEST(an_executor_gives_defaults_and_a_shared_rate)
{
    const char *text = "[Mail]\n" EVERY_KEY "[function f]\nmax-retries = 9\nrate-limit = 1/s";
    struct settings_policy own = POLICY("f", "mail", text), other = POLICY("g", "mail", text);
    CU_ASSERT(own.max_retries == 9 && own.timeout == 30 * SECOND && own.retry_on.count == 1);
    CU_ASSERT(own.rate.interval == SECOND && own.rate.burst == 1);
    CU_ASSERT(own.shared_rate.interval == SECOND / 50 && own.shared_rate.burst == 5);
    CU_ASSERT(other.max_retries == 3 && !other.rate.interval && other.shared_rate.burst == 5);
    CU_ASSERT_EQUAL(POLICY("g", "default", text).max_retries, 0);
    CU_ASSERT_EQUAL(POLICY("g", "unknown", text).max_retries, 0);
}

TEST(concurrency_limit_on_an_executor_is_its_size)
{
    const char *text = "[a]\ntype = thread-per-task\nconcurrency-limit = 3";
    CU_ASSERT_EQUAL(CONFIG("a", text).max_pool_size, 3);
    CU_ASSERT_EQUAL(POLICY("f", "a", text).concurrency_limit, 0);
    ASSERT_REFUSED("does not apply to type pool", "[a]\nconcurrency-limit = 3");
}

TEST(a_later_layer_turns_each_policy_off)
{
    static const char *const words[] = {"none", "OFF", "0"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        char run[512] = "[a]\nrate-limit = none\n[function f]\nrate-burst = none\nretry-on = any\n";
        static const char *const keys[] = {"max-retries",  "retry-delay",       "retry-max-delay",
                                           "retry-jitter", "no-retry-on",       "timeout",
                                           "rate-limit",   "concurrency-limit", "cron"};
        for (size_t at = 0; at < sizeof keys / sizeof *keys; at++)
            snprintf(run + strlen(run), sizeof run - strlen(run), "%s = %s\n", keys[at], words[i]);
        struct settings_policy policy =
            POLICY("f", "a", "[a]\n" EVERY_KEY "[function f]\n" EVERY_FUNCTION_KEY, .run = run);
        CU_ASSERT(!policy.max_retries && !policy.retry_delay && !policy.retry_jitter);
        CU_ASSERT(policy.retry_max_delay == INT64_MAX && policy.timeout == INT64_MAX);
        CU_ASSERT(!policy.retry_on.count && !policy.no_retry_on.count);
        CU_ASSERT(!policy.rate.interval && policy.rate.burst == 1 && !policy.shared_rate.interval);
        CU_ASSERT(!policy.concurrency_limit && !policy.has_cron);
    }
    CU_ASSERT_FALSE(F("cron = -").has_cron);
    CU_ASSERT(F("retry-multiplier = none").retry_multiplier == 1);
    CU_ASSERT_EQUAL(F("timeout = forever").timeout, INT64_MAX);
    CU_ASSERT_EQUAL(F("timeout = 0s").timeout, INT64_MAX);
    CU_ASSERT_EQUAL(
        POLICY("f", "a", "a.retry-jitter = 1s\nfunction.f.retry-jitter = auto").retry_jitter, -1);
}

TEST(the_default_longest_delay_makes_room_for_the_first)
{
    CU_ASSERT_EQUAL(F("retry-delay = 1h").retry_max_delay, 3600 * SECOND);
    CU_ASSERT_EQUAL(F("retry-delay = 1h\nretry-max-delay = 1s").retry_max_delay, SECOND);
}

TEST(rates)
{
    CU_ASSERT_EQUAL(F("rate-limit = 100/m").rate.interval, 600000000);
    CU_ASSERT_EQUAL(F("rate-limit = 1/h").rate.interval, 3600 * SECOND);
    CU_ASSERT_EQUAL(F("rate-limit = 5/10s").rate.interval, 2 * SECOND);
    CU_ASSERT_EQUAL(F("rate-limit = 2 / Minute").rate.interval, 30 * SECOND);
    CU_ASSERT_EQUAL(F("rate-limit = 3/s").rate.interval, 333333334);
    CU_ASSERT_EQUAL(F("rate-limit = 1000000000/s").rate.interval, 1);
    ASSERT_F_REFUSED("a.ini:2: error: rate-limit: '50' needs a unit", "rate-limit = 50");
    ASSERT_F_REFUSED("needs a unit", "rate-limit = 50/");
    ASSERT_F_REFUSED("needs a unit", "rate-limit = 5/10");
    ASSERT_F_REFUSED("is not a rate", "rate-limit = 0.5/s");
    ASSERT_F_REFUSED("is not a rate", "rate-limit = 5/week");
    ASSERT_F_REFUSED("out of range", "rate-limit = 0/s");
    ASSERT_F_REFUSED("out of range", "rate-limit = 1/0s");
    ASSERT_F_REFUSED("out of range", "rate-limit = 2/ns");
    ASSERT_F_REFUSED("give 1 to 1000000", "rate-burst = 0");
}

TEST(error_codes)
{
    struct code_list list = F("retry-on = 404, eagain EWOULDBLOCK,-EIO , ASYNC_ETIMEOUT").retry_on;
    const int expected[] = {ASYNC_ETIMEOUT, -EIO, EAGAIN, 404};
    CU_ASSERT(list.count == 4 && memcmp(list.codes, expected, sizeof expected) == 0);
    CU_ASSERT_EQUAL(F("retry-on = any").retry_on.count, 0);
    ASSERT_F_REFUSED("the nearest is 'ETIMEDOUT'", "retry-on = EIO, ETIMEOUT");
    ASSERT_F_REFUSED("any int but 0", "retry-on = 1, 0");
    ASSERT_F_REFUSED("any int but 0", "retry-on = 2147483648");
    ASSERT_F_REFUSED("a comma with nothing", "retry-on = EIO,");
    ASSERT_F_REFUSED("write max-retries = 0", "no-retry-on = any");
    ASSERT_F_REFUSED("write max-retries = 0", "retry-on = none");
    ASSERT_F_REFUSED("write max-retries = 0", "retry-on = Off");
    ASSERT_F_REFUSED("write max-retries = 0", "retry-on = 0");

    char text[256] = "function.f.retry-on =";
    for (int code = 1; code <= POLICY_MAX_CODES + 1; code++) {
        if (code > POLICY_MAX_CODES)
            CU_ASSERT_EQUAL(POLICY("f", NULL, text).retry_on.count, POLICY_MAX_CODES);
        snprintf(text + strlen(text), sizeof text - strlen(text), " %d", code);
    }
    ASSERT_REFUSED("more than 32 codes", text);
}

TEST(bad_policy_values)
{
    ASSERT_F_REFUSED("give 0 to 2147483647", "max-retries = -1");
    ASSERT_F_REFUSED("not a whole number", "concurrency-limit = few");
    ASSERT_F_REFUSED("needs a unit", "timeout = 30");
    ASSERT_F_REFUSED("is not a duration", "retry-delay = forever");
    ASSERT_F_REFUSED("is not a duration", "retry-jitter = 20%");
    ASSERT_F_REFUSED("from 1 to 1000", "retry-multiplier = 0.5");
    ASSERT_F_REFUSED("from 1 to 1000", "retry-multiplier = 1,5");
    ASSERT_F_REFUSED("not true or false", "optional = maybe");
    ASSERT_F_REFUSED("a.ini:2: error: cron: '0 0 25 * * *' is not a cron expression: the hour '25'",
                     "cron = 0 0 25 * * *");
    ASSERT_F_REFUSED("timeout has no value", "timeout =");
}

TEST(a_key_in_the_wrong_place_is_told_where_it_belongs)
{
    ASSERT_F_REFUSED("the nearest is 'max-retries'", "max-retry = 1");
    ASSERT_REFUSED("the nearest is 'rate-limit'", "[a]\nrate-limt = 1/s");
    ASSERT_F_REFUSED("does not count the first attempt", "maxAttempts = 3");
    ASSERT_F_REFUSED("queue-capacity is a key of an executor", "queue-capacity = 1");
    ASSERT_REFUSED("put it under [function NAME]", "[a]\ncron = @daily");
    ASSERT_REFUSED("'send-mail' is not a C identifier", "[function send-mail]");
    ASSERT_REFUSED("'a b' is not a C identifier", "[function a b]");
    ASSERT_F_REFUSED("a.ini:2: error: duplicate section: [function f] already began at line 1",
                     "[function f]");
    ASSERT_F_REFUSED("a.ini:3: error: duplicate key: timeout of 'f' is already set at a.ini:2",
                     "timeout = 1s\nfunction.f.timeout = 1s");
}

TEST(policies_read_alike_however_the_file_was_saved)
{
    const char *clean =
        "[function f]\nmax-retries = 3\nretry-on = EIO, 7\ncron = 0 0 3 * * MON#2\n";
    ASSERT_ALIKE(clean, "\xef\xbb\xbf[function f]\r\nmax-retries = 3\r\nretry-on = EIO, 7\r\ncron "
                        "= 0 0 3 * * MON#2\r\n");
    ASSERT_ALIKE(clean, "  [ FUNCTION\t F ] ; f\n\tMAX_RETRIES:3\n    retryOn=7 eio # two\n  Cron "
                        "= \"0  0\t3 * * mon#2\"");
    ASSERT_ALIKE(clean, "[function\xc2\xa0"
                        "f]\nmax-retries = 3\nretry-on = EIO,\xc2\xa0"
                        "7\ncron = 0\xc2\xa0"
                        "0 3 * * MON#2");
    ASSERT_ALIKE(
        clean,
        "Function.f.max-retries=3\nfunction.f.retry-on=EIO,7\nfunction.f.cron=0 0 3 ? * 1#2");
}

TEST(built_in_policies_merge_and_must_agree)
{
    struct settings_policy policy =
        POLICY("f", NULL, "[function f]\nrate-limit = 60/m\nmax-retries = 1",
               "[function f]\nrate-limit = 1/s\ntimeout = 1s");
    CU_ASSERT(policy.max_retries == 1 && policy.timeout == SECOND &&
              policy.rate.interval == SECOND);
    ASSERT_REFUSED("b.ini:1: error: cron = none for 'f' conflicts with cron = @daily at a.ini:1",
                   "function.f.cron = @daily", "function.f.cron = none");
    ASSERT_REFUSED("conflicts with timeout = 1s", "a.timeout = 1s", "a.timeout = 2s");
}

TEST(variables_set_policies)
{
    CU_ASSERT_EQUAL(POLICY("send_mail", NULL, "function.send_mail.max-retries = 1",
                           .run = "function.send_mail.max-retries = 2",
                           .variables = {"ASYNC_FUNCTION_SEND_MAIL_MAX_RETRIES= 3 "})
                        .max_retries,
                    3);
    CU_ASSERT_EQUAL(POLICY("sendMail", NULL, NULL,
                           .marked = {{"sendMail", "default", 0, false, false}},
                           .variables = {"ASYNC_FUNCTION_SEND_MAIL_MAX_RETRIES=3"})
                        .max_retries,
                    3);
    CU_ASSERT_EQUAL(
        POLICY("later", NULL, NULL, .variables = {"ASYNC_FUNCTION_LATER_NO_RETRY_ON=EIO"})
            .no_retry_on.count,
        1);
    CU_ASSERT_EQUAL(
        POLICY("_f_", NULL, "[function _f_]", .variables = {"ASYNC_FUNCTION__F__MAX_RETRIES=3"})
            .max_retries,
        3);
    CU_ASSERT(POLICY("f", NULL, NULL, .variables = {"ASYNC_FUNCTION_F_CRON=0 0\n* * *"}).has_cron);
    CU_ASSERT_EQUAL(POLICY("f", "mail", "[mail]", .variables = {"ASYNC_MAIL_TIMEOUT=1s"}).timeout,
                    SECOND);
    ASSERT_REFUSED("ASYNC_FUNCTION_F_MAX_RETRY: error: unknown key 'MAX_RETRY' for 'F'; the "
                   "nearest is 'max-retries'",
                   "[function f]", .variables = {"ASYNC_FUNCTION_F_MAX_RETRY=1"});
    ASSERT_REFUSED("ASYNC_FUNCTION_F_RATE_LIMIT: error: rate-limit: '5' needs a unit", NULL,
                   .variables = {"ASYNC_FUNCTION_F_RATE_LIMIT=5"});
    ASSERT_REFUSED("duplicate key", "[function f]",
                   .variables = {"ASYNC_FUNCTION_F_TIMEOUT=1s", "ASYNC_FUNCTION_f_TIMEOUT=2s"});
    ASSERT_REFUSED("could be function.F.no-retry-on or function.F_NO.retry-on",
                   "[function f]\n[function f_no]",
                   .variables = {"ASYNC_FUNCTION_F_NO_RETRY_ON=EIO"});
    ASSERT_ALIKE("", "",
                 .variables = {"ASYNC_FUNCTION_NAME=x", "ASYNC_FUNCTION_TIMEOUT=3",
                               "ASYNC_FUNCTION_F_TIMEOUT="});
}

TEST(policies_leave_the_names_of_executors_and_their_variables_alone)
{
    CU_ASSERT_EQUAL(CONFIG("function", "[function]\ncore-pool-size = 3").core_pool_size, 3);
    CU_ASSERT_EQUAL(CONFIG("function", "function.core-pool-size = 3").core_pool_size, 3);
    const struct input both = {"[function]\n[function f]",
                               .variables = {"ASYNC_FUNCTION_BLOCK_TIMEOUT=1s",
                                             "ASYNC_FUNCTION_TIMEOUT=2s",
                                             "ASYNC_FUNCTION_F_MAX_RETRIES=3"},
                               .marked = {{"block", "function", 0, false, false}}};
    CU_ASSERT_EQUAL(config_of("function", both).block_timeout.ns, SECOND);
    CU_ASSERT_EQUAL(policy_of("block", "function", both).timeout, 2 * SECOND);
    CU_ASSERT_EQUAL(policy_of("f", "function", both).max_retries, 3);
    CU_ASSERT_EQUAL(
        CONFIG("a", "[a]\n[a-block]", .variables = {"ASYNC_A_BLOCK_TIMEOUT=1s"}).block_timeout.ns,
        SECOND);
    CU_ASSERT_EQUAL(CONFIG("function-f", "[function-f]\ntype = thread-per-task\n[function f]",
                           .variables = {"ASYNC_FUNCTION_F_CONCURRENCY_LIMIT=3"})
                        .max_pool_size,
                    3);
}

TEST(policies_have_limits)
{
    char text[512];
    snprintf(text, sizeof text, "[function f%0*d]", POLICY_MAX_NAME - 1, 0);
    ASSERT_QUIET(text);
    snprintf(text, sizeof text, "[function f%0*d]", POLICY_MAX_NAME, 0);
    ASSERT_REFUSED("longer than 255 bytes", text);
    snprintf(text, sizeof text, "ASYNC_FUNCTION_F_NO_RETRY_ON=%0*d", POLICY_MAX_TEXT, 1);
    ASSERT_QUIET(NULL, .variables = {text});
    snprintf(text, sizeof text, "ASYNC_FUNCTION_F_NO_RETRY_ON=%0*d", POLICY_MAX_TEXT + 1, 1);
    ASSERT_REFUSED("longer than 170 bytes", NULL, .variables = {text});

    static char many[1025 * sizeof "[function f0000]\n"];
    for (size_t i = 0, used = 0; i < 1025; i++)
        used += (size_t)snprintf(many + used, sizeof many - used, "[function f%zu]\n", i);
    ASSERT_REFUSED("a.ini:1025: error: more than 1024 functions", many);
}
