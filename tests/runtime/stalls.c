/*
 * Promise 6: a stall that the runtime cannot cure is reported once, and mere slowness is not.
 * A report takes seconds to come, so all the cases run at once, each on an executor of its own.
 */
#include "capture.h"
#include "fixture.h"

#include <stdio.h>

#define HEADING "asyncgen: stall: "

enum {
    PLAIN_STALLS = 3,
    STALLS_ON_LOCKS = 4, /* which only some systems show */
    WAITERS_EACH = 3,
    EARLIEST_SECONDS = 3, /* no report may come sooner than this */
    WATCH_SECONDS = 7,    /* by now an unwanted report would have come */
    GIVE_UP_SECONDS = 60  /* the watchdog's message would be lost in the capture */
};

/* A thread outside every executor. It waits for `future`, or else for room in `executor`. */
struct outsider {
    const char *name;
    ASYNC_FUTURE(void) future;
    async_executor *executor;
    pthread_t thread;
    int (*wait)(struct outsider *outsider); /* if set, it does this instead */
    int error;
};

static struct scene {
    struct outsider outsiders[24];
    size_t outsider_count;
    ASYNC_FUTURE(int) promise;
    int pipe[2];
    atomic_bool over;
} scene;
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;

static void *wait_outside(void *context)
{
    struct outsider *outsider = context;
    (void)pthread_setname_np(pthread_self(), outsider->name);
    if (outsider->wait)
        outsider->error = outsider->wait(outsider);
    else if (outsider->future)
        outsider->error = async_take(outsider->future, NULL);
    else
        async_execute(outsider->executor, tick_once, NULL);
    return NULL;
}

static void start_outsider(struct outsider plan)
{
    struct outsider *outsider = &scene.outsiders[scene.outsider_count++];
    *outsider = plan;
    outsider->thread = spawn(wait_outside, outsider);
}

static void add_outsider(const char *name, ASYNC_FUTURE(void) future, async_executor *executor)
{
    start_outsider((struct outsider){.name = name, .future = future, .executor = executor});
}

static int poll_future(struct outsider *outsider)
{
    while (async_get_timed(outsider->future, NULL, async_millis(50)) == ASYNC_ETIMEOUT) {
    }
    return async_take(outsider->future, NULL);
}

static int await_idle(struct outsider *outsider)
{
    return async_executor_await_idle(outsider->executor, ASYNC_FOREVER);
}

static int wait_for_the_promise_after_a_child(void *unused)
{
    (void)unused;
    async_release(pass_mutex_async(&table));
    return async_get(scene.promise, NULL);
}

/* Creates a pool of one thread, named "worker-1", and makes it the default. */
static async_executor *open_pool(const char *name, size_t capacity)
{
    struct async_config config = pool_of(1, 1, capacity, ASYNC_POLICY_BLOCK);
    (void)snprintf(config.thread_name_prefix, sizeof config.thread_name_prefix, "worker-");
    async_executor *pool = create(name, config);
    async_set_default_executor(pool);
    return pool;
}

static ASYNC_FUTURE(int) start_a_wait_for_the_promise(void)
{
    size_t arrivals = gate_arrivals(&gate);
    ASYNC_FUTURE(int) waiter = run_async(take_future, async_retain(scene.promise));
    gate_await(&gate, arrivals + 1);
    return waiter;
}

static void begin_the_stalls(void)
{
    async_executor *crowded = open_pool("crowded", 1);
    occupy(1);
    async_release(twice_async(1));
    for (int i = 0; i < WAITERS_EACH; i++)
        add_outsider("producer", NULL, crowded);

    open_pool("backlogged", 10);
    occupy(1);
    for (int i = 0; i < WAITERS_EACH; i++)
        add_outsider("customer", async_ignore(subtract_async(2, 1)), NULL);

    open_pool("starved", 10);
    async_release(start_a_wait_for_the_promise());
    note_text("queued");

    open_pool("contended", 10);
    add_outsider("walker", pass_mutex_async(&table), NULL);

    open_pool("polled", 10);
    start_outsider((struct outsider){
        .name = "poller", .future = pass_mutex_async(&table), .wait = poll_future});

    async_executor *closing = open_pool("closing", 10);
    async_release(pass_mutex_async(&table));
    start_outsider((struct outsider){.name = "closer", .executor = closing, .wait = await_idle});

    /* Its body makes a call on the default executor, so this one stays the default until it has. */
    async_executor *parental = open_pool("parental", 10);
    async_release(run_async(wait_for_the_promise_after_a_child, NULL));
    AWAIT(async_executor_stats(parental).threads == 2);
}

static int plod(void *unused)
{
    (void)unused;
    if (!scene.over)
        sleep_micros(250000);
    return 0;
}

static int read_a_byte(void *unused)
{
    (void)unused;
    char byte = 0;
    return (int)read(scene.pipe[0], &byte, 1);
}

static int sleep_through_the_watch(void *unused)
{
    (void)unused;
    sleep_micros(WATCH_SECONDS * 1000000L);
    return 0;
}

static void begin_the_slow_work(void)
{
    open_pool("plodding", 1000);
    for (int i = 0; i < 4 * GIVE_UP_SECONDS; i++)
        run_void(plod, NULL);
    add_outsider("patient", tick_async(), NULL);

    open_pool("listening", 10);
    add_outsider("patient", async_ignore(run_async(read_a_byte, NULL)), NULL);

    open_pool("dozing", 10);
    add_outsider("patient", async_ignore(run_async(sleep_through_the_watch, NULL)), NULL);

    open_pool("expectant", 10);
    add_outsider("patient", async_ignore(start_a_wait_for_the_promise()), NULL);
}

static void end_everything(void)
{
    scene.over = true;
    gate_open(&gate);
    pthread_mutex_unlock(&table);
    CHECK(async_complete(scene.promise, 0));
    async_release(scene.promise);
    close(scene.pipe[1]);
    for (size_t i = 0; i < scene.outsider_count; i++) {
        pthread_join(scene.outsiders[i].thread, NULL);
        CHECK_EQ(scene.outsiders[i].error, 0);
    }
    close(scene.pipe[0]);
}

static size_t count_reports(const char *text)
{
    size_t count = 0;
    for (const char *at = strstr(text, HEADING); at; at = strstr(at + 1, HEADING))
        count++;
    return count;
}

/* While stderr is being captured it is a file, which can be read. */
static size_t reports_so_far(void)
{
    static char text[1 << 16];
    ssize_t length = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return count_reports(text);
}

/* Exactly one report must name the executor, and it must name the waiter and the function too. */
static void check_report(const char *text, const char *executor, const char *waiter,
                         const char *function)
{
    label("%s", executor);
    size_t found = 0;
    for (const char *at = strstr(text, HEADING), *next; at; at = next) {
        next = strstr(at + 1, HEADING);
        char *report = strndup(at, next ? (size_t)(next - at) : strlen(at));
        if (!report)
            abort();
        if (strstr(report, executor)) {
            found++;
            CHECK_CONTAINS(report, waiter);
            CHECK_CONTAINS(report, function);
        }
        free(report);
    }
    CHECK_EQ(found, 1);
}

TEST(promise6_each_stalled_executor_is_reported_once_and_no_slow_one_is)
{
    scene.promise = async_promise(int);
    CU_ASSERT_FATAL(pipe(scene.pipe) == 0);
    pthread_mutex_lock(&table);
    capture_stderr();
    int64_t began = now_ns();
    begin_the_stalls();
    begin_the_slow_work();
    size_t stalls = PLAIN_STALLS + (system_shows_lock_waits() ? STALLS_ON_LOCKS : 0);
    bool too_early = false;
    for (bool watching = true; watching; sleep_micros(50000)) {
        size_t reports = reports_so_far();
        int64_t seconds = (now_ns() - began) / async_seconds(1).ns;
        too_early |= reports > 0 && seconds < EARLIEST_SECONDS;
        watching = seconds < (reports < stalls ? GIVE_UP_SECONDS : WATCH_SECONDS);
    }
    flockfile(stderr); /* waits for the rest of a report that has begun */
    char *text = captured_stderr();
    funlockfile(stderr);
    end_everything();

    CHECK(!too_early);
    check(count_reports(text) == stalls, __FILE__, __LINE__, "stderr had \"%s\"", text);
    check_report(text, "crowded", "producer", "twice");
    check_report(text, "crowded", "producer", "hold");
    check_report(text, "backlogged", "customer", "subtract");
    check_report(text, "starved", "worker-1", "note_text");
    if (stalls > PLAIN_STALLS) {
        check_report(text, "contended", "walker", "pass_mutex");
        check_report(text, "polled", "poller", "pass_mutex");
        check_report(text, "closing", "closer", "pass_mutex");
        check_report(text, "parental", "worker-1", "pass_mutex");
    }
    free(text);
}
