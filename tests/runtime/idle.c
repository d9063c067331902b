/* Promise 8: a thread with nothing to do is asleep, and stays so. */
#include "fixture.h"

#include <glob.h>
#include <stdio.h>

struct census {
    size_t threads, awake;
    long switches;
};

static void count_thread(const char *path, struct census *census)
{
    char status[4096] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return; /* it has just ended */
    size_t length = fread(status, 1, sizeof status - 1, file);
    (void)fclose(file);
    /* Other threads are a sanitizer's or an emulator's. */
    if (!length || (!strstr(status, "Name:\tidle") && !strstr(status, "Name:\tasync-")))
        return;
    census->threads++;
    census->awake += !strstr(status, "State:\tS");
    for (const char *at = status; (at = strstr(at, "ctxt_switches:")); at++)
        census->switches += strtol(strchr(at, ':') + 1, NULL, 10);
}

static struct census take_census(void)
{
    struct census census = {0};
    glob_t files;
    if (glob("/proc/self/task/*/status", 0, NULL, &files) != 0)
        return census;
    for (size_t i = 0; i < files.gl_pathc; i++)
        count_thread(files.gl_pathv[i], &census);
    globfree(&files);
    return census;
}

/* Looks for a quarter of a second in which no thread is scheduled even once. */
static void check_all_asleep(size_t least_threads)
{
    bool asleep = false;
    for (int attempt = 0; attempt < 40 && !asleep; attempt++) {
        sleep_micros(20000);
        struct census before = take_census();
        sleep_micros(250000);
        struct census after = take_census();
        asleep = after.threads >= least_threads && before.awake + after.awake == 0 &&
                 before.switches == after.switches;
    }
    CHECK(asleep);
}

TEST(promise8_idle_workers_of_every_kind_and_the_timer_sleep)
{
    size_t threads = 0;
    for (size_t i = 0; i < KINDS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "idle%zu", i);
        struct async_config config = kind_at(i).config;
        async_set_default_executor(create(name, config));
        for (int call = 0; call < 100; call++)
            tick();
        threads += config.type != ASYNC_TYPE_THREAD_PER_TASK;
    }
    CHECK_ENDS(async_timeout(twice_after(HOUR, 1), async_millis(1)), ASYNC_ETIMEOUT);
    ASYNC_FUTURE(int) distant = twice_after(HOUR, 1);
    check_all_asleep(threads + 1);
    CHECK(async_cancel(distant));
    async_release(distant);
}

TEST(promise8_workers_that_wait_for_a_future_or_for_room_sleep)
{
    start("[default]\ncore-pool-size=1\nqueue-capacity=0\nthread-name-prefix=idle-a\n"
          "[front]\ntype=fork-join\nparallelism=2\nthread-name-prefix=idle-b\n"
          "[back]\ncore-pool-size=2\nthread-name-prefix=idle-c\n");
    ASYNC_FUTURE(int) held = hold_async(1);
    ASYNC_FUTURE(int)
    waiters[] = {on_front_async(take_future, async_retain(held)),
                 on_back_async(take_future, async_retain(held)),
                 on_back_async(wait_for_default, NULL)};
    check_all_asleep(4);
    gate_open(&gate);
    CHECK_ENDS(async_all(waiters, COUNT(waiters)), 0);
    async_release(held);
}

/* A stage that is being cancelled, slowly, while a thread that has yet to fire it waits for it. */
struct doomed {
    ASYNC_FUTURE(void) promise;
    ASYNC_FUTURE(void) stage;
    struct latch firing, claimed;
};

static void destroy_slowly(void *context)
{
    latch_count_down(&((struct doomed *)context)->claimed);
    pass_gate(&gate);
}

static void wait_for_the_doomed(int *code, const void *nothing, void *context)
{
    struct doomed *doomed = context;
    (void)nothing;
    latch_count_down(&doomed->firing);
    latch_wait(&doomed->claimed);
    *code = async_get(doomed->stage, NULL);
}

static void never_called(void *result, const void *nothing, void *const *owned, void *unused)
{
    (void)result, (void)nothing, (void)owned, (void)unused;
    abort();
}

static int keep_the_promise(void *doomed)
{
    return async_complete_void(((struct doomed *)doomed)->promise);
}

static int cancel_the_doomed(void *context)
{
    struct doomed *doomed = context;
    latch_wait(&doomed->firing);
    return async_cancel(doomed->stage);
}

TEST(promise8_a_stage_that_waits_for_a_later_one_sleeps_while_that_is_cancelled)
{
    start("[front]\nthread-name-prefix=idle-\n");
    struct doomed doomed = {async_promise(void), NULL, LATCH(1), LATCH(1)};
    ASYNC_FUTURE(void *) owned = async_promise(void *);
    CHECK(async_complete_owned(owned, &doomed, destroy_slowly));
    ASYNC_FUTURE(int)
    waiter = async_then(async_retain(doomed.promise), NULL, int, wait_for_the_doomed, &doomed);
    doomed.stage = async_both(async_retain(doomed.promise), owned, NULL, void, never_called, NULL);
    ASYNC_FUTURE(int) cancelled = on_back_async(cancel_the_doomed, &doomed);
    ASYNC_FUTURE(int) kept = on_front_async(keep_the_promise, &doomed);
    latch_wait(&doomed.claimed);
    check_all_asleep(1);
    gate_open(&gate);
    CHECK_GIVES(waiter, ASYNC_ECANCELLED);
    CHECK_GIVES(cancelled, true);
    CHECK_GIVES(kept, true);
    async_release(doomed.stage);
    async_release(doomed.promise);
}
