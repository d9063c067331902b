/* Built-in peers, the run-time file and single variables, over one another. */
#include "resolving.h"

#define MAIL "[mail]\ncore-pool-size=7\nmax-pool-size=20\nqueue-capacity=50\n"

TEST(later_layers_override_key_by_key)
{
    ASSERT_ALIKE("[mail]\ncore-pool-size=1\nmax-pool-size=30\nqueue-capacity=50\n[new]", MAIL,
                 .run = "[mail]\ncore-pool-size=2\nmax-pool-size=30\n[new]",
                 .variables = {"ASYNC_MAIL_CORE_POOL_SIZE=1"});
}

TEST(peers_merge_and_may_repeat_each_other)
{
    ASSERT_ALIKE(MAIL, MAIL, MAIL);
    ASSERT_ALIKE(MAIL "keep-alive=5s\n[disk]", MAIL "keep-alive=5s",
                 "[disk]\nmail.corePoolSize=7\nmail.keep-alive-seconds=5");
    ASSERT_REFUSED("b.ini:2: error: duplicate key", MAIL,
                   "mail.core-pool-size=7\nmail.core-pool-size=7");
}

TEST(peers_that_disagree_are_both_named)
{
    ASSERT_REFUSED("b.ini:1: error: core-pool-size = 8 for 'mail' conflicts with core-pool-size = "
                   "7 at a.ini:2",
                   MAIL, "mail.core-pool-size=8");
    ASSERT_REFUSED("a.ini:2: error: core-pool-size does not apply to type single (set at b.ini:1)",
                   MAIL, "mail.type=single");
}

TEST(the_rules_judge_the_merged_values)
{
    ASSERT_REFUSED("ASYNC_MAIL_CORE_POOL_SIZE: error: core-pool-size 21 is above max-pool-size 20 "
                   "(set at a.ini:3)",
                   MAIL, .variables = {"ASYNC_MAIL_CORE_POOL_SIZE=21"});
    ASSERT_REFUSED("queue-capacity is unbounded (set at run.ini:1)", MAIL,
                   .run = "mail.queue-capacity=unbounded");
}

TEST(a_later_layer_may_leave_earlier_keys_with_nothing_to_do)
{
    ASSERT_ALIKE("mail.type=sync", MAIL "thread-name-prefix=m",
                 .variables = {"ASYNC_MAIL_TYPE=sync"});
    ASSERT_ALIKE("[mail]\ntype=fixed\npool-size=7\nqueue-capacity=50", MAIL "keep-alive=1s",
                 .run = "mail.type=fixed");
    ASSERT_ALIKE("a.rejection-policy=abort", "a.block-timeout=1s",
                 .run = "a.rejection-policy=abort");
    ASSERT_REFUSED("run.ini:1: error: max-pool-size does not apply", "a.type=single",
                   .run = "a.max-pool-size=2");
}

TEST(a_variable_finds_any_spelling_of_a_name)
{
    const char *names = "[asyncServiceExecutor]\n[mail]\n[mail-out]\n";
    CU_ASSERT(CONFIG("asyncServiceExecutor", names,
                     .variables = {"ASYNC_ASYNC_SERVICE_EXECUTOR_PRESTART=true"})
                  .prestart);
    CU_ASSERT(CONFIG("asyncServiceExecutor", names,
                     .variables = {"ASYNC_ASYNCSERVICEEXECUTOR_PRESTART=true"})
                  .prestart);
    CU_ASSERT(CONFIG("mail-out", names, .variables = {"ASYNC_MAIL_OUT_PRESTART= true\r"}).prestart);
    CU_ASSERT(!CONFIG("mail", names, .variables = {"ASYNC_MAIL_OUT_PRESTART=true"}).prestart);
    CU_ASSERT(CONFIG("default", NULL, .variables = {"ASYNC_DEFAULT_PRESTART=true"}).prestart);
    CU_ASSERT(
        CONFIG("late", NULL, .run = "[late]", .variables = {"ASYNC_LATE_PRESTART=true"}).prestart);
}

TEST(a_bad_variable_for_a_known_executor_is_refused)
{
    ASSERT_REFUSED("ASYNC_MAIL_CORE_POL_SIZE: error: unknown key 'CORE_POL_SIZE' for 'mail'; the "
                   "nearest is 'core-pool-size'",
                   MAIL, .variables = {"ASYNC_MAIL_CORE_POL_SIZE=1"});
    ASSERT_REFUSED("unknown key 'TYP' for 'mail-out'", "[mail]\n[mail-out]",
                   .variables = {"ASYNC_MAIL_OUT_TYP=sync"});
    ASSERT_REFUSED("ASYNC_MAIL_KEEP_ALIVE: error: keep-alive: '5' needs a unit", MAIL,
                   .variables = {"ASYNC_MAIL_KEEP_ALIVE=5"});
    ASSERT_REFUSED("already set at ASYNC_MAIL_KEEP_ALIVE", MAIL,
                   .variables = {"ASYNC_MAIL_KEEP_ALIVE=5s", "ASYNC_MAIL_KEEP_ALIVE_SECONDS=6"});
}

TEST(an_ambiguous_variable_is_refused)
{
    ASSERT_REFUSED("could be a.core-pool-size or a-core.pool-size", "[a]\n[a-core]",
                   .variables = {"ASYNC_A_CORE_POOL_SIZE=1"});
    ASSERT_REFUSED("could be a-b.type or a_b.type", "[a-b]\n[a_b]",
                   .variables = {"ASYNC_A_B_TYPE=sync"});
}

TEST(unrelated_reserved_and_empty_variables_are_ignored)
{
    ASSERT_ALIKE(MAIL, MAIL,
                 .variables = {"ASYNC_OTHER_TYPE=x", "ASYNC_MAILBOX_TYPE=x", "ASYNC_=x"});
    ASSERT_ALIKE(MAIL, MAIL, .variables = {"ASYNC_MAIL=x", "ASYNC_MAIL_TYPE", "ASYNC_MAIL_TYPE="});
    ASSERT_ALIKE("[trace]\n[force]", "[trace]\n[force]",
                 .variables = {"ASYNC_TRACE_LIMIT=5", "ASYNC_FORCE_SYNC=1"});
}
