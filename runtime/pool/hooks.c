#include "pool/hooks.h"

#include "task/resources.h"

/* User code outside any call may have waited, and so lent this thread's place. */
static void run_hook(struct worker *worker, void (*hook)(void *context))
{
    struct executor_thread *thread = &worker->thread;
    if (!hook)
        return;
    thread->in_hook = true;
    hook(worker->config.context);
    thread->in_hook = false;
    if (worker->lending.has_lent && async__self.thread == thread)
        async__await_borrowers(thread, false);
}

void async__thread_hooks_start(struct worker *worker)
{
    bool may_lend = worker->thread.may_lend;
    worker->thread.may_lend = worker->role != ROLE_BORROWER;
    run_hook(worker, worker->config.on_thread_start);
    worker->thread.may_lend = may_lend;
}

/*
 * Returns the executor's configuration, and sets `*restart` if that has another start hook or
 * context. Otherwise the worker need only take the new stop hook, which this does.
 */
static struct async_config look_again(struct worker *worker, bool *restart)
{
    struct async_config *own = &worker->config;
    atomic_store(&worker->thread.hooks_changed, false);
    struct async_config config = async_executor_config(worker->thread.executor);
    bool has_hooks = own->on_thread_start || own->on_thread_stop;
    *restart = config.on_thread_start != own->on_thread_start ||
               (has_hooks && config.context != own->context);
    if (!*restart) {
        own->on_thread_stop = config.on_thread_stop;
        own->context = config.context;
    }
    return config;
}

void async__thread_hooks_change(struct worker *worker)
{
    bool restart;
    struct async_config config = look_again(worker, &restart);
    if (!restart)
        return;
    run_hook(worker, worker->config.on_thread_stop);
    worker->config.on_thread_start = config.on_thread_start;
    worker->config.on_thread_stop = config.on_thread_stop;
    worker->config.context = config.context;
    async__thread_hooks_start(worker);
}

static void close_resources(void *unused)
{
    (void)unused;
    async__resources_close_own();
}

void async__thread_hooks_stop(struct worker *worker)
{
    bool restart;
    if (atomic_load(&worker->thread.hooks_changed))
        look_again(worker, &restart);
    run_hook(worker, worker->config.on_thread_stop);
    run_hook(worker, close_resources);
}
