/*
 * A process that exits with status 2 while a call is running. It prints a word for each step, and
 * links.sh checks their order for each way of linking the runtime. A second exit has status 3.
 */
#include "ending.h"

#include "require.h"

#include <asyncgen/async.h>

#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#ifdef __GLIBC__
#include <error.h>
#endif

static const char *route, *event;
static pid_t parent;
static sem_t call_began;

static bool has(const char *words, const char *word)
{
    return strstr(words, word) != NULL;
}

static void say(void *word)
{
    if (getpid() == parent)
        (void)dprintf(STDOUT_FILENO, "%s ", (const char *)word);
}

static void say_early(void)
{
    say("early");
}

static void say_late(void)
{
    say("late");
}

/* This is how a C++ compiler registers the destructor of a static object. */
static void construct_static_object(void)
{
    extern int at_exit(void (*destructor)(void *), void *object,
                       void *owner) __asm__("__cxa_atexit");
    extern void *own_object __asm__("__dso_handle") __attribute__((visibility("hidden")));
    REQUIRE(at_exit(say, "object", &own_object) == 0);
}

/* With "err" or "error", it is the C library that calls exit. The second has stderr locked then. */
static _Noreturn void leave(const char *how, int status)
{
#ifdef __GLIBC__
    if (has(how, "error"))
        error(status, 0, "leaving");
#endif
    if (has(how, "err"))
        errx(status, "leaving");
    exit(status);
}

static void leave_on_error(const struct async_error *error, void *unused)
{
    (void)error, (void)unused;
    leave(event, 3);
}

static void fork_a_child_that_leaves(void)
{
    pid_t child = fork();
    if (child == 0)
        leave(event, 127);
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == 127);
}

static void outlast_main(void *unused)
{
    (void)unused;
    sem_post(&call_began);
    REQUIRE(async_await_shutdown_request(ASYNC_FOREVER) == 0);
    say("call");
    (void)fputs("a body can use stderr\n", stderr);
    if (has(event, "child"))
        fork_a_child_that_leaves();
    else if (has(event, "handler"))
        async_fail(1, "on purpose");
    else if (!has(event, "nothing"))
        leave(event, 3);
}

static void *run_call_on_a_loop(void *unused)
{
    async_executor *loop = async_loop_open("loop");
    async_execute(loop, outlast_main, NULL);
    async_loop_run(loop);
    return unused;
}

static void *leave_by_route(void *unused)
{
    (void)unused;
    leave(route, 2);
}

int play_ending(const char *chosen_route, const char *chosen_event)
{
    route = chosen_route;
    event = chosen_event;
    parent = getpid();
    REQUIRE(sem_init(&call_began, 0, 0) == 0 && atexit(say_early) == 0);
    /* As a server does. The process can then read less about itself in /proc. */
    if (has(event, "dropped"))
        REQUIRE((getuid() != 0 || setuid(65534) == 0) && prctl(PR_SET_DUMPABLE, 0) == 0);
    async_set_uncaught_handler(leave_on_error, NULL);
    pthread_t thread;
    if (has(event, "loop"))
        REQUIRE(pthread_create(&thread, NULL, run_call_on_a_loop, NULL) == 0);
    else
        async_execute(NULL, outlast_main, NULL);
    REQUIRE(sem_wait(&call_began) == 0 && atexit(say_late) == 0);
    construct_static_object();

    if (has(route, "return"))
        return 2;
    if (!has(route, "thread"))
        leave(route, 2);
    REQUIRE(pthread_create(&thread, NULL, leave_by_route, NULL) == 0);
    for (;;)
        pause();
}
