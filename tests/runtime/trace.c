/* ASYNC_TRACE, as jq reads it. */
#include "capture.h"
#include "fixture.h"
#include "forks.async.h"

#include <spawn.h>
#include <sys/wait.h>

static struct scratch trace;

static void begin_trace(const char *limit)
{
    async_shutdown();
    trace = scratch_file("");
    setenv("ASYNC_TRACE", trace.path, 1);
    if (limit)
        setenv("ASYNC_TRACE_LIMIT", limit, 1);
}

static void end_trace(void)
{
    CHECK_EQ(async_shutdown(), 0);
    unsetenv("ASYNC_TRACE");
    unsetenv("ASYNC_TRACE_LIMIT");
}

/* Whether a jq expression is true of the trace. */
static bool holds(const char *expression)
{
    char program[1024];
    (void)snprintf(
        program, sizeof program,
        "def events(ph): [.traceEvents[] | select(.ph == ph)];"
        "def slices(name): [events(\"X\")[] | select(.name == name)];"
        "def thread($tid): events(\"M\")[] | select(.name == \"thread_name\" and .tid == "
        "$tid) | .args.name;"
        "if %s then halt else \"\" | halt_error end",
        expression);
    char *arguments[] = {"jq", program, trace.path, NULL};
    char *text = read_file(trace.path);
    bool written = *text != '\0'; /* jq succeeds on an empty file */
    free(text);
    pid_t jq = 0;
    int status = -1;
    return written && posix_spawnp(&jq, "jq", NULL, NULL, arguments, environ) == 0 &&
           waitpid(jq, &status, 0) == jq && status == 0;
}

static int sleep_then_call(void *unused)
{
    (void)unused;
    sleep_micros(5000);
    return outcome(twice_async(1));
}

TEST(the_trace_has_a_slice_for_each_call_on_a_named_thread_with_an_arrow_from_its_submitter)
{
    begin_trace(NULL);
    for (int i = 0; i < 5; i++)
        CHECK_ENDS(where_mail_async(), 0);
    CHECK_GIVES(on_back_async(sleep_then_call, NULL), 2);
    end_trace();
    CHECK(holds("(slices(\"where_mail\") | length) == 5 and .otherData.dropped == 0"));
    CHECK(holds("slices(\"on_back\")[0] | .dur >= 5000 and .dur < 300000000"));
    CHECK(holds("thread(slices(\"on_back\")[0].tid) == \"back-1\""));
    CHECK(holds(
        "[thread(slices(\"where_mail\")[].tid) | startswith(\"mail-\")] | all and length > 0"));
    CHECK(holds("(events(\"s\") | map(.id) | unique | length) == 7"));
    CHECK(holds("(events(\"s\") | map(.id) | sort) == (events(\"f\") | map(.id) | sort)"));
    CHECK(holds("slices(\"twice\")[0] as $to | slices(\"on_back\")[0] as $from"
                "| (events(\"f\")[] | select(.tid == $to.tid)) as $head"
                "| (events(\"s\")[] | select(.id == $head.id)) as $tail"
                "| $tail.tid == $from.tid and $tail.ts >= $from.ts and $tail.ts <= $to.ts"));
    unlink(trace.path);
}

/* The fork can only meet its forker if another worker steals it. */
static int fork_and_meet(void *unused)
{
    (void)unused;
    struct latch both = LATCH(2);
    struct stolen_frame frame;
    stolen_fork(&frame, meet, &both);
    latch_meet(&both);
    return stolen_join(&frame);
}

static uint64_t timed_calls(const char *function)
{
    struct async_timing timings[64];
    size_t count = async_timings(timings, COUNT(timings));
    for (size_t i = 0; i < count && i < COUNT(timings); i++)
        if (strcmp(timings[i].function, function) == 0)
            return timings[i].calls;
    return 0;
}

TEST(a_stolen_fork_is_in_the_timings_and_in_the_trace_with_an_arrow_from_its_forker)
{
    uint64_t before = timed_calls("stolen");
    begin_trace(NULL);
    async_set_timing(true);
    CHECK_GIVES(stolen_async(fork_and_meet, NULL), 0);
    end_trace();
    CHECK_EQ(timed_calls("stolen"), before + 2);
    CHECK(holds("(slices(\"stolen\") | map(.tid) | unique | length) == 2"));
    CHECK(holds("(slices(\"stolen\") | sort_by(.ts)) as [$forker, $fork]"
                "| (events(\"f\")[] | select(.tid == $fork.tid)) as $head"
                "| (events(\"s\")[] | select(.id == $head.id)) as $tail"
                "| $tail.tid == $forker.tid and (thread($fork.tid) | startswith(\"steal-\"))"));
    unlink(trace.path);
}

TEST(the_trace_is_bounded_and_counts_what_it_dropped)
{
    begin_trace("100");
    for (int i = 0; i < 1000; i++)
        tick();
    end_trace();
    CHECK(holds("(slices(\"tick\") | length) == 100 and .otherData.dropped == 900"));
    unlink(trace.path);
}

TEST(a_thread_prefix_stays_text_in_the_trace)
{
    begin_trace(NULL);
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    (void)snprintf(config.thread_name_prefix, sizeof config.thread_name_prefix, "%s",
                   "\"},\\%s\n\t\x01\xc3\xa9\xff-");
    use(config);
    tick();
    end_trace();
    CHECK(holds("thread(slices(\"tick\")[0].tid) | "
                "startswith(\"\\\"},\\\\%s\\n\\t\\u0001\\u00e9\") and endswith(\"-1\")"));
    char *text = read_file(trace.path);
    CHECK(!strchr(text, '\xff')); /* JSON is UTF-8 */
    free(text);
    unlink(trace.path);
}

TEST(a_trace_that_cannot_be_written_is_reported)
{
    async_shutdown();
    setenv("ASYNC_TRACE", "tests/runtime/absent/trace.json", 1);
    capture_stderr();
    int value = outcome(twice_async(1));
    end_trace();
    char *text = captured_stderr();
    CHECK_EQ(value, 2);
    CHECK_CONTAINS(text, "absent/trace.json");
    free(text);
}
