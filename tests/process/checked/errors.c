/* errors NAME: makes one mistake with the runtime's memory, or none, for a checker to find. */
#include "latch.h"
#include "require.h"
#include "wrap.h"

#include <asyncgen/async.h>

#include <string.h>
#include <sys/eventfd.h>

static int *volatile kept;

static void keep_result(int *result, void *unused)
{
    (void)unused;
    kept = result;
}

static void *submit_and_forget(void *unused)
{
    for (int i = 0; i < 10; i++)
        REQUIRE(async_get(async_submit(NULL, int, keep_result, NULL), NULL) == 0);
    kept = NULL;
    return unused;
}

static _Thread_local bool has_signalled_loop;
static struct latch destroyed = LATCH(1);

WRAP(int, eventfd_write, int fd, eventfd_t value)
{
    has_signalled_loop = true;
    return real_eventfd_write(fd, value);
}

/* Holds a submitter inside the runtime until its call has run and the executor is destroyed. */
WRAP(int, pthread_mutex_unlock, pthread_mutex_t *lock)
{
    int error = real_pthread_mutex_unlock(lock);
    if (has_signalled_loop) {
        has_signalled_loop = false;
        latch_wait(&destroyed);
    }
    return error;
}

static void do_nothing(void *unused)
{
    (void)unused;
}

static void *execute_on(void *loop)
{
    async_execute(loop, do_nothing, NULL);
    return NULL;
}

static void destroy_under_a_submitter(void)
{
    pthread_t submitter;
    async_executor *loop = async_loop_open("loop");
    REQUIRE(loop && pthread_create(&submitter, NULL, execute_on, loop) == 0);
    AWAIT(async_executor_stats(loop).queued == 1);
    sleep_micros(20000); /* for it to get further; too short can only miss a fault */
    REQUIRE(async_loop_run(loop) == 1 && async_executor_destroy(loop) == 0);
    latch_count_down(&destroyed);
    pthread_join(submitter, NULL);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    REQUIRE(async_take(async_submit(NULL, int, keep_result, NULL), NULL) == 0);
    REQUIRE(async_shutdown() == 0);
    if (strcmp(argv[1], "use-after-release") == 0) {
        printf("%d\n", *kept);
    } else if (strcmp(argv[1], "leak") == 0) {
        /* On a thread that ends, so that no stack keeps the futures reachable. */
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, submit_and_forget, NULL) == 0);
        pthread_join(thread, NULL);
    } else {
        destroy_under_a_submitter();
    }
    puts("finished");
}
