/* The file's syntax: what reads like a clean file, and what is refused at which line. */
#include "resolving.h"

#include <string.h>

#define CLEAN "[mail]\ncore-pool-size = 7\nmax-pool-size = 20\nqueue-capacity = 50\n"

/* `head`, then `count` times `filler`, then `tail`. Valid until the next call. */
static const char *padded(const char *head, char filler, size_t count, const char *tail)
{
    static char text[(1 << 20) + 256];
    char *end = stpcpy(text, head);
    memset(end, filler, count);
    stpcpy(end + count, tail);
    return text;
}

TEST(a_section_configures_its_executor_and_default_comes_first)
{
    struct async_config mail = CONFIG("mail", CLEAN);
    CU_ASSERT(mail.core_pool_size == 7 && mail.max_pool_size == 20 && mail.queue_capacity == 50);
    CU_ASSERT_EQUAL(resolve(INPUT(CLEAN "[default]\n"))->settings.count, 2);
    CU_ASSERT_EQUAL(resolve(INPUT(""))->settings.count, 1);
}

TEST(flat_keys_read_like_a_section)
{
    ASSERT_ALIKE(CLEAN, "mail.core-pool-size=7\nmail.max-pool-size=20\nmail.queue-capacity: 50");
    ASSERT_ALIKE("[a]\nprestart=true\n[b]\ntype=sync", "[a]\nb.type=sync\nprestart=true");
}

TEST(kebab_camel_snake_and_letter_case_are_one_spelling)
{
    ASSERT_ALIKE(CLEAN, "[mail]\ncorePoolSize=7\nmax_pool_size=20\nMAIL.QUEUE-CAPACITY=50");
    ASSERT_ALIKE("a.type=thread-per-task\na.rejection-policy=caller-runs",
                 "a.Type=ThreadPerTask\na.rejectionPolicy=CALLER_RUNS");
    CU_ASSERT_EQUAL(CONFIG("default", "[DEFAULT]\ncore-pool-size=3").core_pool_size, 3);
}

TEST(a_file_as_editors_save_it_reads_like_the_clean_one)
{
    ASSERT_ALIKE(CLEAN, "\xef\xbb\xbf" CLEAN);
    ASSERT_ALIKE(CLEAN, "\xef\xbb\xbf# one file\n\xef\xbb\xbf# joined to another\n" CLEAN);
    ASSERT_ALIKE(CLEAN, "[mail]\r\ncore-pool-size=7\r\nmax-pool-size=20\r\nqueue-capacity=50\r\n");
    ASSERT_ALIKE(CLEAN, "[mail]\rcore-pool-size=7\rmax-pool-size=20\rqueue-capacity=50");
    ASSERT_ALIKE(CLEAN, " [ mail ]\t\n\n  core-pool-size=7 \n    max-pool-size\t=\t20\n \n"
                        "\tqueue-capacity = \"50\"\n\n");
}

TEST(no_break_spaces_from_a_web_page_are_blanks)
{
    ASSERT_ALIKE("a.type=sync", "\u00a0[\u00a0a]\n\u00a0 type\u00a0=\u00a0sync\u00a0# note");
    CU_ASSERT_STRING_EQUAL(CONFIG("a", "a.thread-name-prefix='\u00a0'").thread_name_prefix,
                           "\u00a0");
}

TEST(comments_of_any_length_are_ignored)
{
    ASSERT_ALIKE(CLEAN, "; a\n[mail] # b [c]\ncore-pool-size=7 # d\n  # max-pool-size=1\n"
                        "max-pool-size=20\t; e\nqueue-capacity=50 #");
    ASSERT_ALIKE("[mail]", "[mail];note");
    for (size_t length = 180; length < 420; length++)
        ASSERT_ALIKE(CLEAN, padded(CLEAN "#", ' ', length, "prestart = true"));
    ASSERT_ALIKE(CLEAN, padded("", ' ', 5000, CLEAN));
}

TEST(an_empty_section_declares_its_executor)
{
    CU_ASSERT_STRING_EQUAL(CONFIG("idle", "[idle]\n[busy]\n").thread_name_prefix, "idle-");
}

TEST(a_name_is_kept_whole_up_to_its_limit)
{
    const struct outcome *outcome = resolve(INPUT(padded("[", 'n', ASYNC_MAX_NAME, "]")));
    CU_ASSERT_EQUAL_FATAL(outcome->settings.count, 2);
    CU_ASSERT_EQUAL(strlen(outcome->settings.executors[1].name), ASYNC_MAX_NAME);
    CU_ASSERT_EQUAL(strlen(outcome->settings.executors[1].config.thread_name_prefix), 64);
    ASSERT_REFUSED("is longer than 63 bytes", padded("[", 'n', ASYNC_MAX_NAME + 1, "]"));
    ASSERT_REFUSED("a.ini:1: error: the executor's name 'my mail' may hold only", "[my mail]");
    ASSERT_REFUSED("a.ini:1: error: the executor's name 'a.b' may hold only", "a.b.type=sync");
    ASSERT_REFUSED("a.ini:2: error: the executor's name is empty", "\n[]");
}

TEST(a_malformed_line_is_refused_with_its_number)
{
    ASSERT_REFUSED("a.ini:2: error: expected 'key = value', not 'prestart'", "[a]\nprestart");
    ASSERT_REFUSED("a.ini:3: error: expected 'key = value', not '= 4'", "[a]\r\n\r\n= 4\r\n[b]");
    ASSERT_REFUSED("a.ini:1: error: expected '[name]', not '[a'", "[a\ntype=sync");
    ASSERT_REFUSED("a.ini:1: error: expected '[name]'", "[a] type=sync");
    ASSERT_REFUSED("a.ini:2: error: type has no value", "[a]\ntype = # none");
    ASSERT_REFUSED("a.ini:2: error: type: \"sync has no closing quote", "[a]\ntype = \"sync");
    ASSERT_REFUSED("a.ini:1: error: 'type' belongs to no executor", "type=sync");
}

TEST(an_unknown_key_is_refused_with_the_nearest_one)
{
    ASSERT_REFUSED("a.ini:2: error: unknown key 'core-pol-size'; the nearest is 'core-pool-size'",
                   "[a]\ncore-pol-size=1");
    ASSERT_REFUSED("the nearest is 'max-pool-size'", "a.maximumPoolSize=1");
    ASSERT_REFUSED("the nearest is 'max-pool-size'", "a.max-size=1");
    ASSERT_REFUSED("the nearest is 'queue-capacity'", "a.queue=1");
    ASSERT_REFUSED("the nearest is 'rejection-policy'", "a.policy=abort");
    ASSERT_REFUSED("the nearest is 'thread-name-prefix'", "a.prefix=x");
}

TEST(a_duplicate_names_both_lines)
{
    ASSERT_REFUSED("a.ini:3: error: duplicate key: prestart of 'a' is already set at a.ini:2",
                   "[a]\nprestart=true\nprestart=true");
    ASSERT_REFUSED("a.ini:3: error: duplicate key", "[a]\nkeep-alive=1s\nA.keepAliveSeconds=1");
    ASSERT_REFUSED("a.ini:3: error: duplicate section: [a] already began at line 1",
                   "[a]\n[b]\n[A]");
}

TEST(every_error_is_reported_and_none_follows_from_another)
{
    CU_ASSERT_STRING_EQUAL(
        resolve(INPUT("[a]\nmax-pool-size=20\nqueue-capacty=5\n[b\ntype=x\n[c]\noops\n"
                      "[d]\ncore-pool-size=2\nmax-pool-size=1"))
            ->errors.text,
        "a.ini:3: error: unknown key 'queue-capacty'; the nearest is 'queue-capacity'\n"
        "a.ini:4: error: expected '[name]', not '[b'\n"
        "a.ini:7: error: expected 'key = value', not 'oops'\n"
        "a.ini:9: error: core-pool-size 2 is above max-pool-size 1 (set at a.ini:10)");
}

TEST(too_many_errors_are_cut_short_saying_so)
{
    char text[4001] = "";
    for (char *end = text; end < text + 4000;)
        end = stpcpy(end, "x\n");
    ASSERT_REFUSED("not 'x'\n(more errors are not shown)", text);
}

TEST(a_message_shows_no_control_character)
{
    ASSERT_REFUSED("not '?[2Jx'", "\x1b[2Jx");
}

TEST(utf_16_is_refused_with_the_cure)
{
    struct settings_source source = {"wide.ini", "\xff\xfe[\0a\0]\0\n\0", 10};
    struct settings settings;
    struct settings_errors errors;
    CU_ASSERT_EQUAL(
        async__settings_resolve(&(struct settings_layers){.file = &source}, &settings, &errors),
        ASYNC_ESETTINGS);
    CU_ASSERT_STRING_EQUAL(errors.text,
                           "wide.ini:1: error: a NUL byte; save the file as UTF-8 text");
}

TEST(lines_and_files_have_limits)
{
    size_t gap = 190 - strlen("a.type=sync");
    ASSERT_ALIKE("a.type=sync", padded("a.type=", ' ', gap, "sync"));
    ASSERT_REFUSED("a.ini:1: error: the line is longer than 190 bytes",
                   padded("a.type=", ' ', gap + 1, "sync"));
    ASSERT_ALIKE("", padded("", '#', 1 << 20, ""));
    ASSERT_REFUSED("a.ini: error: the settings are larger than 1 MB",
                   padded("", '#', 1 << 20, "#"));
}

TEST(executors_have_a_limit)
{
    static char text[16 * 1024];
    char *end = text;
    for (int i = 1; i < 1024; i++)
        end += snprintf(end, 16, "[e%d]\n", i);
    CU_ASSERT_EQUAL(resolve(INPUT(text))->settings.count, 1024);
    stpcpy(end, "[extra]");
    ASSERT_REFUSED("a.ini:1024: error: more than 1024 executors", text);
}

TEST(a_pasted_spring_boot_block_configures_default)
{
    ASSERT_ALIKE("[default]\ncore-pool-size=10\nmax-pool-size=100\nqueue-capacity=50\n"
                 "keep-alive=10s\nallow-core-thread-timeout=true\nthread-name-prefix=learn-Async-\n"
                 "wait-for-tasks-to-complete-on-shutdown=false\nawait-termination=5s\n[mail]",
                 "[mail]\n"
                 "spring.task.execution.pool.core-size=10\n"
                 "spring.task.execution.pool.maxSize=100\n"
                 "spring.task.execution.pool.queue-capacity=50\n"
                 "spring.task.execution.pool.keep-alive=10s\n"
                 "spring.task.execution.pool.allow-core-thread-timeout=true\n"
                 "spring.task.execution.thread-name-prefix=learn-Async-\n"
                 "spring.task.execution.shutdown.await-termination=false\n"
                 "spring.task.execution.shutdown.await-termination-period=PT5S\n");
    ASSERT_REFUSED("the nearest is 'spring.task.execution.pool.core-size'",
                   "spring.task.execution.pool.core-pool-size=1");
    ASSERT_REFUSED("is not supported", "spring.task.scheduling.thread-name-prefix=x");
    ASSERT_REFUSED("a.ini:1: error: max-pool-size 16 would have no effect",
                   "spring.task.execution.pool.max-size=16");
}

/* Only some builds of inih, Debian's among them, have these variables. */
#pragma weak ini_allow_no_value
#pragma weak ini_stop_on_first_error
extern bool ini_allow_no_value, ini_stop_on_first_error;

TEST(a_host_that_sets_inih_options_hides_no_error)
{
    bool *options[] = {&ini_allow_no_value, &ini_stop_on_first_error};
    for (size_t i = 0; i < 2; i++) {
        if (options[i])
            *options[i] = true;
        ASSERT_REFUSED("a.ini:2: error: expected 'key = value'", "[a]\nprestart\ntype=pool");
        if (options[i])
            *options[i] = false;
    }
}
