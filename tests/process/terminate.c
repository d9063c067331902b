/* Stopping on SIGTERM: with exit in the handler, which is unsafe but common, and with a request. */
#include "scene.h"
#include "workloads.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    STATUS = 7
};

static void exit_on_signal(int number)
{
    (void)number;
    exit(STATUS); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void request_on_signal(int number)
{
    (void)number;
    async_request_shutdown(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void handle(void (*handler)(int number), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    REQUIRE(sigaction(SIGTERM, &action, NULL) == 0);
}

static pid_t start_busy_child(void (*work)(void), void (*handler)(int number))
{
    int ready[2];
    char byte;
    REQUIRE(pipe(ready) == 0);
    pid_t child = fork();
    if (child == 0) {
        handle(handler, 0);
        work();
        REQUIRE(write(ready[1], "x", 1) == 1);
        while (!async_shutdown_requested() || handler == exit_on_signal)
            work();
        exit(STATUS);
    }
    REQUIRE(child > 0 && close(ready[1]) == 0 && read(ready[0], &byte, 1) == 1);
    close(ready[0]);
    return child;
}

/* Some children take a while to give up their drain, so they are collected only at the end. */
static void terminate_busy_children(void (*handler)(int number))
{
    for (long i = 0; i < scene_number; i++) {
        pid_t child = start_busy_child(workloads[(size_t)i % WORKLOADS], handler);
        sleep_micros(i * 37 % 1000); /* only to vary where the signal finds it */
        REQUIRE(kill(child, SIGTERM) == 0);
    }
    for (long i = 0; i < scene_number; i++) {
        int status;
        REQUIRE(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == STATUS);
    }
}

SCENE(exit_in_a_signal_handler_under_load)
{
    terminate_busy_children(exit_on_signal);
}

SCENE(a_request_in_a_signal_handler_under_load)
{
    terminate_busy_children(request_on_signal);
}

static struct gate gate = GATE;

static void say_last(void)
{
    say_direct("then the exit handler");
}

static int finish_after_the_drain_begins(void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    REQUIRE(async_await_shutdown_request(ASYNC_FOREVER) == 0);
    return 0;
}

/* The NUMBER chooses the handler's flags. */
SCENE(exit_in_a_signal_handler_drains)
{
    static const unsigned flags[] = {0, SA_NODEFER, SA_RESETHAND, SA_NODEFER | SA_RESETHAND};
    handle(exit_on_signal, (int)flags[scene_number]);
    async_release(run_in_turn_async(finish_after_the_drain_begins, NULL));
    say("a queued call");
    async_release(say_after(async_millis(500), "a delayed call"));
    REQUIRE(atexit(say_last) == 0);
    (void)raise(SIGTERM);
}

static pthread_mutex_t program_lock = PTHREAD_MUTEX_INITIALIZER;

static void take_program_lock(void)
{
    pthread_mutex_lock(&program_lock);
}

static int need_program_lock(void *unused)
{
    (void)unused;
    take_program_lock();
    return 0;
}

static void interrupt_with_the_lock_held(void)
{
    handle(exit_on_signal, 0);
    take_program_lock();
    async_release(run_async(need_program_lock, NULL));
    (void)raise(SIGTERM);
}

SCENE(a_signal_handler_holds_what_a_body_needs)
{
    REQUIRE(atexit(say_last) == 0);
    interrupt_with_the_lock_held();
}

SCENE(a_signal_handler_holds_what_an_exit_handler_needs)
{
    REQUIRE(atexit(take_program_lock) == 0);
    interrupt_with_the_lock_held();
}

static int terminate_main_during_the_drain(void *unused)
{
    finish_after_the_drain_begins(unused);
    REQUIRE(kill(getpid(), SIGTERM) == 0);
    wait_for_the_end();
}

/* As when somebody presses Ctrl-C because the drain is slow. */
SCENE(exit_in_a_signal_handler_during_the_drain)
{
    handle(exit_on_signal, 0);
    async_release(run_async(terminate_main_during_the_drain, NULL));
}

SCENE(a_request_wakes_every_waiter)
{
    handle(request_on_signal, SA_RESTART);
    ASYNC_FUTURE(int)
    waiters[] = {run_async(finish_after_the_drain_begins, NULL),
                 run_in_turn_async(finish_after_the_drain_begins, NULL)};
    gate_await(&gate, COUNT(waiters));
    REQUIRE(async_await_shutdown_request(async_millis(1)) == ASYNC_ETIMEOUT);
    REQUIRE(kill(getpid(), SIGTERM) == 0 && async_await_shutdown_request(ASYNC_FOREVER) == 0);
    for (size_t i = 0; i < COUNT(waiters); i++)
        REQUIRE(outcome(waiters[i]) == 0);
    use_every_feature();
    REQUIRE(async_shutdown() == 0 && async_shutdown_requested());
}
