#include "api/request.h"

#include "executor/executor.h"
#include "executor/stop.h"
#include "os/counter.h"
#include "os/fork.h"

static atomic_bool requested;
/* Goes up when a drain begins and when it ends, so it is odd during one. */
static _Atomic unsigned drains;
/* Goes up after any change that a waiter should look at. */
static _Atomic uint32_t news;

void async__announce_shutdown(void)
{
    async__counter_bump(&news);
}

bool async__shutdown_is_in_progress(void)
{
    return atomic_load(&drains) % 2;
}

void async__set_shutdown_in_progress(bool in_progress)
{
    atomic_fetch_add(&drains, in_progress != async__shutdown_is_in_progress());
    async__announce_shutdown();
}

void async_request_shutdown(void)
{
    atomic_store(&requested, true);
    async__counter_bump_in_handler(&news);
}

bool async_shutdown_requested(void)
{
    const async_executor *executor = async__self.call ? async__self.call->future->executor : NULL;
    return atomic_load(&requested) || async__shutdown_is_in_progress() ||
           (executor && atomic_load(&executor->gate) & (GATE_DRAINING | GATE_STOPPED));
}

static void wake(void *unused)
{
    (void)unused;
    async__announce_shutdown();
}

int async_await_shutdown_request(async_duration limit)
{
    int64_t deadline = clock_after(limit.ns);
    unsigned drains_before = atomic_load(&drains);
    struct stop_hook hook = {
        .call = async__self.call, .scope = current_stop_context()->scope, .callback = wake};
    prepare_to_wait();
    async__hook_add(&hook, NULL);
    int code;
    for (;;) {
        uint32_t seen = atomic_load(&news);
        code = async_shutdown_requested() || atomic_load(&drains) != drains_before ? 0
               : async_cancel_requested() ? ASYNC_ECANCELLED
                                          : ASYNC_ETIMEOUT;
        if (code != ASYNC_ETIMEOUT || clock_now() >= deadline)
            break;
        /* A signal interrupts a wait with a limit, even under SA_RESTART. ThreadSanitizer needs
         * that, since it runs a handler only once the system call has returned. */
        async__counter_wait(&news, seen, clock_earlier(deadline, NEVER - 1));
    }
    async__hook_remove(&hook);
    return code;
}

static void forget_requests(void)
{
    atomic_store(&requested, false);
    atomic_store(&drains, 0);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_requests);
}
