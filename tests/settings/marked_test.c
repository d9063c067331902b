/* Sections against the marked functions: whom a name stands for, and what a function can follow. */
#include "resolving.h"

#define PLAIN(name)                      \
    {                                    \
        name, "default", 0, false, false \
    }
#define OWNER(name)                     \
    {                                   \
        name, "default", 1, true, false \
    }

TEST(an_exact_name_wins_and_otherwise_case_is_ignored)
{
    const struct input two = {"function.Send.max-retries = 1\nfunction.send.max-retries = 2",
                              .variables = {"ASYNC_FUNCTION_Send_CONCURRENCY_LIMIT=3"},
                              .marked = {PLAIN("send"), PLAIN("Send")}};
    CU_ASSERT(policy_of("Send", NULL, two).max_retries == 1 &&
              policy_of("Send", NULL, two).concurrency_limit == 3);
    CU_ASSERT(policy_of("send", NULL, two).max_retries == 2 &&
              policy_of("send", NULL, two).concurrency_limit == 0);
    CU_ASSERT_EQUAL(POLICY("Send", NULL, "function.send.max-retries = 2",
                           .marked = {PLAIN("send"), PLAIN("Send")})
                        .max_retries,
                    0);
    CU_ASSERT_EQUAL(POLICY("send", NULL, "function.SEND.max-retries = 2", .marked = {PLAIN("send")})
                        .max_retries,
                    2);
    CU_ASSERT_EQUAL(POLICY("send", NULL, "function.SEND.max-retries = 2").max_retries, 2);
    CU_ASSERT_EQUAL(POLICY("send", NULL, two.a, .marked = {PLAIN("send")}).max_retries, 2);
}

TEST(layers_that_spell_a_name_differently_still_override_in_order)
{
    struct input input = {"[function send]\nmax-retries = 1\nconcurrency-limit = 1",
                          .run = "[function Send]\nmax-retries = 2"};
    for (int is_known = 0; is_known < 2; is_known++) {
        struct settings_policy policy = policy_of("send", NULL, input);
        CU_ASSERT(policy.max_retries == 2 && policy.concurrency_limit == 1);
        input.marked[0] = (struct marked_function)PLAIN("send");
    }
}

TEST(a_name_that_fits_two_functions_goes_to_neither)
{
    const struct input input = {.variables = {"ASYNC_FUNCTION_SEND_MAX_RETRIES=1"},
                                .marked = {PLAIN("send"), PLAIN("Send")}};
    CU_ASSERT(warns(input, "ASYNC_FUNCTION_SEND_MAX_RETRIES: warning: no function that is loaded "
                           "is marked as 'SEND'"));
    CU_ASSERT(!policy_of("send", NULL, input).max_retries &&
              !policy_of("Send", NULL, input).max_retries);
}

TEST(a_function_that_owns_an_argument_cannot_be_retried)
{
    ASSERT_REFUSED("a.ini:2: error: 'f' has max-retries = 2, but it cannot be retried",
                   "[function f]\nmax-retries = 2", .marked = {OWNER("f")},
                   .stage = SETTINGS_FOR_HEADERS);
    ASSERT_REFUSED("run.ini:1: error: 'f' inherits max-retries = 2 from its executor", NULL,
                   .run = "default.max-retries = 2", .marked = {OWNER("f")});
    ASSERT_REFUSED("set max-retries = 0 in [function f]", NULL,
                   .variables = {"ASYNC_FUNCTION_F_MAX_RETRIES=1"}, .marked = {OWNER("f")});
    ASSERT_QUIET("default.max-retries = 2\nfunction.f.max-retries = 0", .marked = {OWNER("f")},
                 .stage = SETTINGS_FOR_PROGRAM);
    ASSERT_QUIET("other.max-retries = 2\nfunction.f.timeout = 1s", .marked = {OWNER("f")});
    ASSERT_QUIET(NULL, .run = "default.max-retries = 2",
                 .variables = {"ASYNC_FUNCTION_F_MAX_RETRIES=0"}, .marked = {OWNER("f")});
}

TEST(a_function_with_parameters_cannot_have_cron)
{
    ASSERT_REFUSED("a.ini:2: error: cron cannot run 'f', because it has parameters",
                   "[function f]\ncron = @daily", .marked = {{"f", "default", 1, false, false}},
                   .stage = SETTINGS_FOR_HEADERS);
    ASSERT_REFUSED("ASYNC_FUNCTION_F_CRON: error: cron cannot run 'f'", NULL,
                   .variables = {"ASYNC_FUNCTION_F_CRON=@daily"}, .marked = {OWNER("f")});
    ASSERT_QUIET("function.f.cron = none\nfunction.g.cron = @daily",
                 .marked = {OWNER("f"), PLAIN("g")});
}

TEST(a_running_program_turns_off_only_the_built_in_policy_that_is_wrong)
{
    const struct input input = {
        "default.max-retries = 2\n[function g]\ncron = @daily\nconcurrency-limit = 1",
        .marked = {OWNER("f"), {"g", "default", 1, false, false}}};
    CU_ASSERT(
        warns(input,
              "a.ini:1: warning: 'f' inherits max-retries = 2 from its executor, but it will not"));
    CU_ASSERT(warns(input, "a.ini:3: warning: cron will not run 'g'"));
    CU_ASSERT_EQUAL(policy_of("f", "default", input).max_retries, 0);
    struct settings_policy g = policy_of("g", "default", input);
    CU_ASSERT(!g.has_cron && g.max_retries == 2 && g.concurrency_limit == 1);
}

TEST(the_generator_refuses_a_near_miss_and_passes_other_names)
{
    struct input input = {.marked = {PLAIN("send_mail"), PLAIN("tick")},
                          .stage = SETTINGS_FOR_HEADERS};
    static const char *const typos[] = {"[function sned_mail]", "[function sendMail]",
                                        "[function snd_mal]", "[function send_mails]"};
    for (size_t i = 0; i < sizeof typos / sizeof *typos; i++) {
        input.a = typos[i];
        CU_ASSERT(is_refused(input, "the nearest is 'send_mail'; if another header marks it"));
    }
    input.a = "[function tic2]";
    CU_ASSERT(warns(input, "the nearest is 'tick'"));
    static const char *const others[] = {"[function send_sms]", "[function task]",
                                         "[function tock]\n[function tick]",
                                         "[function tock]\noptional = true"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        input.a = others[i];
        CU_ASSERT(warns(input, NULL));
    }
}

TEST(any_section_that_nothing_marks_is_refused_for_the_whole_program)
{
    ASSERT_REFUSED("a.ini:2: error: no function in these sources is marked as 'cleanup'; the "
                   "nearest is 'clean'",
                   "\n[function cleanup]", .marked = {PLAIN("other"), PLAIN("clean")},
                   .stage = SETTINGS_FOR_PROGRAM);
    ASSERT_REFUSED("is marked as 'f'; if a plug-in", "[function f]", .stage = SETTINGS_FOR_PROGRAM);
    ASSERT_QUIET("function.f.optional = true", .stage = SETTINGS_FOR_PROGRAM);

    struct input input = {.run = "[function later]\nmax-retries = 1", .marked = {PLAIN("other")}};
    CU_ASSERT(warns(input, "run.ini:1: warning: no function that is loaded is marked as 'later'"));
    CU_ASSERT_EQUAL(policy_of("later", NULL, input).max_retries, 1);
    input.marked[1] = (struct marked_function)PLAIN("later");
    CU_ASSERT(warns(input, NULL));
}
