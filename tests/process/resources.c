/* What a process holds, and what it lets its environment do. */
#include "scene.h"
#include "wrap.h"

#include <dirent.h>
#include <sys/auxv.h>

/* A thread that has ended but was never joined keeps its stack, and does not show in /proc. */
static atomic_long unjoined;

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*body)(void *), void *argument)
{
    int error = real_pthread_create(thread, attributes, body, argument);
    unjoined += !error;
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    int error = real_pthread_join(thread, result);
    unjoined -= !error;
    return error;
}

static size_t entries_in(const char *path)
{
    size_t count = 0;
    DIR *folder = opendir(path);
    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void count_run(void *count)
{
    add_to_direct(count);
}

SCENE(pools_leak_no_thread)
{
    /* The first fork-join pool may start a thread that only a shutdown joins. */
    atomic_long first_runs = 0;
    async_executor *first = create("pool", ASYNC_TYPE_FORK_JOIN, 2);
    async_execute(first, count_run, &first_runs);
    REQUIRE(async_executor_destroy(first) == 0 && async_shutdown() == 0 && first_runs == 1);
    /* Without privileges, the runtime keeps one thread from its start until a shutdown. */
    REQUIRE(async_init() == 0);
    long kept = unjoined;
    size_t threads = entries_in("/proc/self/task"), descriptors = entries_in("/proc/self/fd");
    atomic_long count = 0;
    for (long round = 0; round < scene_number; round++) {
        enum async_executor_type type = (enum async_executor_type)(round % ASYNC_TYPE_SYNC);
        async_executor *pool = create("pool", type, 2), *loop = async_loop_open("loop");
        for (int i = 0; i < 3; i++)
            async_execute(pool, count_run, &count);
        REQUIRE(loop && async_executor_destroy(pool) == 0 && async_executor_destroy(loop) == 0);
        REQUIRE(count == 3 * (round + 1) && unjoined == kept);
    }
    AWAIT(entries_in("/proc/self/task") <= threads);
    REQUIRE(entries_in("/proc/self/fd") == descriptors);
    REQUIRE(async_shutdown() == 0 && unjoined == 0);
}

static int is_on_a_worker(void *unused)
{
    (void)unused;
    return async_current_executor() != NULL;
}

SCENE(show_settings)
{
    int on_worker = outcome(run_async(is_on_a_worker, NULL));
    printf("secure %d\n", getauxval(AT_SECURE) != 0);
    printf("default %u, steal %u, on a worker %d, timed %zu\n",
           async_executor_config(async_executor_find("default")).core_pool_size,
           async_executor_config(async_executor_find("steal")).core_pool_size, on_worker,
           async_timings(NULL, 0));
}
