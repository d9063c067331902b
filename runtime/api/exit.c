#include "api/exit.h"

#include "api/drain.h"
#include "api/layers.h"
#include "api/lost.h"
#include "api/registry.h"
#include "api/stuck.h"
#include "future/last_error.h"
#include "os/fork.h"
#include "os/intercept.h"
#include "os/libc_locks.h"
#include "os/native.h"
#include "os/watchdog.h"
#include "record/trace.h"

#include <stdlib.h>

#define WATCHDOG_LIMIT SECOND
#define TRACE_LIMIT (30 * SECOND)
#define HANDLERS_LIMIT (5 * SECOND)

/* Guarded by the registry's lock. */
static bool draining, exited;
static pthread_cond_t drained;

static atomic_int process; /* 0 until the runtime has started; not the child of a vfork */
static atomic_bool gave_up, is_paused;

static THREAD_LOCAL struct progress *watched; /* set under the watchdog */

static void on_tick(void)
{
    async__watchdog_feed(WATCHDOG_LIMIT);
    if (watched && async__drain_is_stuck(watched))
        async__watchdog_abandon();
}

bool async__take_turn_to_end(void)
{
    pthread_mutex_lock(&async__registry_lock);
    while (draining && !atomic_load(&gave_up)) {
        async__condition_wait(&drained, &async__registry_lock, clock_after(DRAIN_TICK));
        pthread_mutex_unlock(&async__registry_lock);
        on_tick();
        pthread_mutex_lock(&async__registry_lock);
    }
    bool due = !exited && !draining;
    draining |= due;
    pthread_mutex_unlock(&async__registry_lock);
    return due;
}

void async__give_up_turn_to_end(void)
{
    draining = false;
    pthread_cond_broadcast(&drained);
}

void async__exit_set_paused(bool paused)
{
    atomic_store(&is_paused, paused);
}

static void write_trace(void)
{
    async__watchdog_feed(TRACE_LIMIT);
    async__trace_write();
}

static int shut_down(bool exiting)
{
    if (atomic_load(&gave_up) || !async__take_turn_to_end())
        return 0;
    struct hold hold;
    hold_begin(&hold, NULL);
    async__lost_note_drain(exiting);
    int code = async__drain(on_tick);
    hold_end(&hold);
    write_trace();

    pthread_mutex_lock(&async__registry_lock);
    if (!exiting) {
        atomic_store(&async__started, false);
        async__registry_unbind();
        async__layers_reset();
        async__reopen();
    }
    exited = exiting;
    async__give_up_turn_to_end();
    pthread_mutex_unlock(&async__registry_lock);
    return code;
}

int async_shutdown(void)
{
    if (is_inside_runtime())
        return async__explain(
            ASYNC_EDEADLOCK,
            "async_shutdown was called from a body or a stage, which it would wait for");
    if (async__forks_keep_state)
        return async__explain(ASYNC_EINVAL, "async_shutdown was called before async_daemon_resume");
    int code = shut_down(false);
    return code ? async__explain(code, "the shutdown gave up on some calls, which stderr names")
                : 0;
}

static void end_runtime(void)
{
    UNCANCELLABLE;
    if (is_inside_runtime()) {
        async__report_abandoned(current_function_name("a handler or a hook"));
        write_trace();
    } else {
        async__lost_report_at_exit();
        shut_down(true);
    }
}

static void end_runtime_in_signal_handler(int status)
{
    static const char message[] =
        "asyncgen: exit was called from a signal handler, and the calls in progress cannot finish. "
        "Call async_request_shutdown there instead.\n";
    struct self before = async__self;
    struct progress progress = {.since = clock_now(), .last_due = clock_after(TIMER_GRACE)};
    /* The thread may have been taking a block. */
    async__block_stacks = NULL;
    watched = &progress;
    if (!async__watchdog_run(end_runtime, WATCHDOG_LIMIT)) {
        async__self = before;
        atomic_store(&gave_up, true);
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        /* An exit handler may need the lock that stopped the drain. */
        async__watchdog_end_process(HANDLERS_LIMIT, status);
    }
    watched = NULL;
}

static bool must_end_runtime(void)
{
    return atomic_load(&process) == getpid() && !async__self.exiting && !atomic_load(&is_paused) &&
           !atomic_load(&gave_up);
}

enum route {
    MAIN_RETURNED,
    BEFORE_LIBC_EXIT,
    INSIDE_LIBC_EXIT
};

static void end_runtime_at_exit(enum route route, int status)
{
    if (!must_end_runtime())
        return;
    if (route != MAIN_RETURNED && async__may_be_in_signal_handler()) {
        end_runtime_in_signal_handler(status);
    } else {
        async__unlock_standard_streams();
        /* An exit from a body waits for nothing, so it keeps the lock and its status wins. */
        struct libc_lock *lock =
            route == INSIDE_LIBC_EXIT && !is_inside_runtime() ? async__exit_lock_release() : NULL;
        end_runtime();
        async__exit_lock_retake(lock);
    }
    async__self.exiting = true;
}

static void before_exit(int status, bool main_has_returned)
{
    end_runtime_at_exit(main_has_returned ? MAIN_RETURNED : BEFORE_LIBC_EXIT, status);
}

static void on_exit_called(void)
{
    end_runtime_at_exit(INSIDE_LIBC_EXIT, EXIT_FAILURE);
}

static bool register_handler(void)
{
    return atexit(on_exit_called) == 0;
}

bool async__exit_prepare(void)
{
    /* Twice, so that it also sees a body call exit while the first exit is draining. */
    static int handlers;
    while (handlers < 2 && register_handler())
        handlers++;
    atomic_store(&process, getpid());
    return handlers == 2;
}

static void register_again(void *unused)
{
    (void)unused;
    if (must_end_runtime())
        register_handler();
}

/*
 * Not every C library runs an exit handler that a destructor function registers, as a first call
 * from one does.
 */
__attribute__((destructor(101))) static void after_other_destructors(void)
{
    on_exit_called();
}

void async__exit_set_up(void)
{
    async__condition_init(&drained);
    async__intercept_exit(before_exit);
    if (async__thread_is_main())
        async__before_exit_handlers(register_again);
}

void async__exit_start_child(void)
{
    if (atomic_load(&process))
        atomic_store(&process, getpid());
    async__condition_init(&drained);
    if (async__forks_keep_state)
        return;
    draining = exited = false;
    atomic_store(&gave_up, false);
    atomic_store(&is_paused, false);
}
