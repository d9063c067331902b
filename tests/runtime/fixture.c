#include "fixture.h"

#include "back_end.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>

static async_executor *created[16];
static size_t created_count;
static size_t expected_uncaught;

size_t drain_uncaught(void)
{
    async_shutdown();
    expected_uncaught = uncaught_count();
    return expected_uncaught;
}

void reset(void)
{
    gate_open(&gate);
    async_shutdown();
    async_set_default_executor(NULL);
    while (created_count > 0)
        CHECK_EQ(async_executor_destroy(created[--created_count]), 0);
    async_shutdown();
    async_set_decorator(NULL);
    async_set_timing(false);
    CHECK_EQ(counted_alive(), 0);
    if (uncaught_count() > expected_uncaught) {
        struct uncaught failure = uncaught_await(expected_uncaught);
        check(false, __FILE__, __LINE__, "uncaught in %s: %s (%d)", failure.function,
              failure.message, failure.code);
    }
    expected_uncaught = 0;
    uncaught_catch();
    work_reset();
    label_clear();
}

__attribute__((constructor)) static void install_fixture(void)
{
    (void)setvbuf(stdout, NULL, _IONBF, 0); /* so that a hang loses no output */
    harness_after_each(reset);
    uncaught_catch();
}

void start(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_restart(format, arguments);
    va_end(arguments);
}

struct async_config pool_of(unsigned core, unsigned max, size_t queue, enum async_policy policy)
{
    struct async_config config = async_config_of(ASYNC_TYPE_POOL);
    config.core_pool_size = core;
    config.max_pool_size = max;
    config.queue_capacity = queue;
    config.rejection_policy[0] = policy;
    return config;
}

async_executor *create(const char *name, struct async_config config)
{
    async_executor *executor = async_executor_create(name, &config);
    if (!executor || created_count == COUNT(created)) {
        (void)fprintf(stderr, "cannot create %s: %s\n", name, async_last_error());
        abort();
    }
    created[created_count++] = executor;
    return executor;
}

async_executor *use(struct async_config config)
{
    async_executor *executor = create("pool", config);
    async_set_default_executor(executor);
    return executor;
}

async_executor *use_one_thread(void)
{
    return use(pool_of(1, 1, 1000, ASYNC_POLICY_BLOCK));
}

struct async_stats stats_of(const char *name)
{
    return async_executor_stats(async_executor_find(name));
}

struct kind kind_at(size_t index)
{
    static const struct {
        const char *name;
        enum async_executor_type type;
        unsigned core, max;
        size_t queue;
        bool eager, fifo;
    } kinds[KINDS] = {
        {"pool", ASYNC_TYPE_POOL, 2, 2, 4, false, false},
        {"hand-off pool", ASYNC_TYPE_POOL, 1, 2, 0, false, false},
        {"eager pool", ASYNC_TYPE_POOL, 0, 2, 4, true, false},
        {"fixed", ASYNC_TYPE_FIXED, 2, 2, 4, false, false},
        {"cached", ASYNC_TYPE_CACHED, 0, 2, 0, false, false},
        {"single", ASYNC_TYPE_SINGLE, 1, 1, 4, false, false},
        {"thread-per-task", ASYNC_TYPE_THREAD_PER_TASK, 0, 2, 0, false, false},
        {"scheduled", ASYNC_TYPE_SCHEDULED, 2, 2, 4, false, false},
        {"fork-join", ASYNC_TYPE_FORK_JOIN, 2, 2, 4, false, false},
        {"fifo fork-join", ASYNC_TYPE_FORK_JOIN, 2, 2, 4, false, true},
    };
    struct kind kind = {kinds[index].name, async_config_of(kinds[index].type)};
    kind.config.core_pool_size = kinds[index].core;
    kind.config.max_pool_size = kinds[index].max;
    kind.config.queue_capacity = kinds[index].queue;
    kind.config.eager_growth |= kinds[index].eager;
    kind.config.fifo = kinds[index].fifo;
    return kind;
}

async_executor *use_kind(size_t index, unsigned left_out)
{
    struct kind kind = kind_at(index);
    if (left_out & 1U << kind.config.type)
        return NULL;
    label("%s", kind.name);
    return use(kind.config);
}

void watch_a_moment(void)
{
    sleep_micros((long)(MOMENT.ns / 1000));
}

bool took_a_second(int64_t began)
{
    return now_ns() - began >= async_millis(950).ns;
}

void occupy(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t held = gate_arrivals(&gate);
        async_release(hold_async(0));
        gate_await(&gate, held + 1);
    }
}

struct place place_of(ASYNC_FUTURE(struct place) future)
{
    struct place place = {.thread = "(the call failed)"};
    (void)async_take(future, &place);
    return place;
}

bool system_shows_lock_waits(void)
{
    /* The file gives the number of the system call that the thread is in, which here is read. */
    char text[32] = "";
    int file = open("/proc/thread-self/syscall", O_RDONLY | O_CLOEXEC);
    bool shown = read(file, text, sizeof text - 1) > 0 && strtol(text, NULL, 10) == SYS_read;
    close(file);
    return shown && !back_end_is_posix();
}

pthread_t spawn(void *(*body)(void *), void *context)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, context) != 0)
        abort();
    return thread;
}

int answer(void *unused)
{
    (void)unused;
    return 42;
}

int answer_slowly(void *unused)
{
    sleep_micros(20000);
    return answer(unused);
}

int wait_for_default(void *unused)
{
    (void)unused;
    return outcome(twice_async(21));
}

int call_tick(void *unused)
{
    (void)unused;
    tick();
    return 0;
}

int take_future(void *future)
{
    gate_arrive(&gate);
    return outcome((ASYNC_FUTURE(int))future);
}

int thread_id(void *unused)
{
    (void)unused;
    return gettid();
}

int pass_gate(void *a_gate)
{
    gate_pass(a_gate);
    return 0;
}

int meet(void *latch)
{
    latch_meet(latch);
    return 0;
}

void hold_worker(void *unused)
{
    (void)unused;
    hold_direct(0);
}

void note_in_stage(void *nothing, const void *ignored, void *text)
{
    (void)nothing, (void)ignored;
    note_text_direct(text);
}

void give_answer(int *result, void *unused)
{
    *result = answer(unused);
}

void add_one(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = *value + 1;
}

void tick_once(void *unused)
{
    (void)unused;
    tick_direct();
}
