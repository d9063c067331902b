#include "api/process.h"

#include "api/exit.h"
#include "api/lost.h"
#include "api/registry.h"
#include "api/stores.h"
#include "forkjoin/deque.h"
#include "os/fork.h"
#include "os/starter.h"
#include "pool/pool.h"
#include "record/trace.h"
#include "time/delay.h"

atomic_bool async__child_is_new;

static pthread_key_t main_thread_end;
static bool watches_main_thread;

/* Idle threads would otherwise keep the process alive after main has called pthread_exit. */
static void on_main_thread_end(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&async__registry_lock);
    async__registry_orphan();
    async__starter_keep(false);
    pthread_mutex_unlock(&async__registry_lock);
    async__timers_orphan();
}

static void watch_main_thread(void)
{
    if (watches_main_thread && async__thread_is_main())
        pthread_setspecific(main_thread_end, &main_thread_end);
}

static void before_fork(void)
{
    struct pending_calls pending =
        async__forks_keep_state ? (struct pending_calls){0} : async__lost_count();
    pthread_mutex_lock(&async__registry_lock);
    async__lost_before_fork(pending);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&async__registry_lock);
}

static void forget_parent(void)
{
    async__self.call = NULL;
    async__self.hold = NULL;
    async__self.firing = NULL;
    async__self.deferring = false;
    async__self.thread = NULL;
    async__self.showing = NULL;
    if (async__self.loop_thread)
        *async__self.loop_thread = (struct wait_slot){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (struct async_fork *record = async_stub_forks.newest; record; record = record->older)
        record->task = NULL;
    async_stub_forks = (struct async_forks){NULL, ATTEND_SUBMIT};

    async__timers_forget();
    async__set_horizon(NEVER);
    async__hold_repeats(false);

    async__trace_forget();
    async__instrumentation_enable(INSTRUMENT_TRACE, false);
    async__registry_forget();
    async__stores_start_child();
    /* So that the child's first call takes the slow way in. */
    async__registry_unbind();
    atomic_store(&async__child_is_new, true);
    async__lost_start_child();
}

static void after_fork_in_child(void)
{
    if (!async__forks_keep_state)
        forget_parent();
    async__exit_start_child();
    watch_main_thread();
    pthread_mutex_unlock(&async__registry_lock);
}

void async__process_set_up(void)
{
    async__pin_object(&main_thread_end);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    watches_main_thread = pthread_key_create(&main_thread_end, on_main_thread_end) == 0;
    watch_main_thread();
}

void async__process_start(void)
{
    watch_main_thread();
    async__starter_keep(!atomic_load(&async__pools_orphaned));
}
