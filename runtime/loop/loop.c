#include "loop/loop.h"

#include "executor/run.h"

#include <errno.h>
#include <stdlib.h>

/* A thread that has opened or run a loop. It lasts as long as the thread or any of those loops. */
struct loop_thread {
    struct wait_slot slot;
    _Atomic size_t references;
    struct loop *loops; /* that it has run, the latest first */
};

static pthread_key_t thread_end;
static int key_error;

static void release_thread(struct loop_thread *thread)
{
    if (atomic_fetch_sub(&thread->references, 1) == 1)
        free(thread);
}

static void on_thread_end(void *thread)
{
    async__self.loop_thread = NULL;
    release_thread(thread);
}

__attribute__((constructor(101))) static void set_up(void)
{
    key_error = pthread_key_create(&thread_end, on_thread_end);
}

/* NULL if there is no memory. */
static struct loop_thread *this_thread(void)
{
    if (async__self.loop_thread || key_error)
        return (struct loop_thread *)async__self.loop_thread;
    struct loop_thread *thread = malloc(sizeof *thread);
    if (thread)
        *thread = (struct loop_thread){.slot.lock = PTHREAD_MUTEX_INITIALIZER, .references = 1};
    if (!thread || pthread_setspecific(thread_end, thread) != 0) {
        free(thread);
        return NULL;
    }

    async__self.loop_thread = &thread->slot;
    return thread;
}

/* Takes the loop out of its thread's list and, with `as_latest`, puts it back at the front. */
static void relist(struct loop *loop, bool as_latest)
{
    struct loop_thread *thread = loop->thread;
    pthread_mutex_lock(&thread->slot.lock);
    struct loop **place = &thread->loops;
    while (*place && *place != loop)
        place = &(*place)->next;
    if (*place)
        *place = loop->next;
    if (as_latest) {
        loop->next = thread->loops;
        thread->loops = loop;
    }
    thread->slot.loop = thread->loops ? &thread->loops->executor : NULL;
    pthread_mutex_unlock(&thread->slot.lock);
}

/* Needs the executor's lock. `thread` may be NULL. */
static void set_thread(struct loop *loop, struct loop_thread *thread, bool runs)
{
    if (loop->thread != thread) {
        if (loop->thread) {
            relist(loop, false);
            release_thread(loop->thread);
        }
        if (thread)
            atomic_fetch_add(&thread->references, 1);
        loop->thread = thread;
    }
    loop->has_run = runs;
    if (thread && runs)
        relist(loop, true);
}

int async__loop_open(struct loop *loop)
{
    struct loop_thread *thread = this_thread();
    if (!thread || !async__bell_open(&loop->bell))
        return thread ? errno : ASYNC_ENOMEM;
    atomic_store(&loop->signalled, false);
    atomic_store(&loop->descriptor, loop->bell.descriptor);
    set_thread(loop, thread, false);
    return 0;
}

void async__loop_close(struct loop *loop)
{
    if (atomic_exchange(&loop->descriptor, -1) >= 0)
        async__bell_close(loop->bell);
    set_thread(loop, NULL, false);
}

int async__loop_offer(struct loop *loop, async_future *task, bool force)
{
    async_executor *executor = &loop->executor;
    /* Calls that are held back do not keep an idle loop from one that is ready. */
    force = force || (atomic_load(&executor->queue.held) && !async__queue_ready(&executor->queue));
    int answer = async__queue_push(&executor->queue, task, force);
    if (!answer && !atomic_load(&loop->signalled) && !atomic_exchange(&loop->signalled, true)) {
        pthread_mutex_lock(&executor->lock);
        if (atomic_load(&loop->descriptor) >= 0)
            async__bell_ring(loop->bell);
        pthread_mutex_unlock(&executor->lock);
    }
    return answer;
}

struct wait_slot *async__loop_thread(async_executor *executor, bool *certain)
{
    const struct loop *loop = (struct loop *)executor;
    *certain = loop->has_run;
    return loop->thread ? &loop->thread->slot : NULL;
}

/* The descriptor is shared with the parent, whose wake-ups the child must not take. */
void async__loop_forget(async_executor *executor)
{
    struct loop *loop = (struct loop *)executor;
    if (atomic_load(&loop->descriptor) < 0)
        return;
    if (loop->thread) {
        pthread_mutex_init(&loop->thread->slot.lock, NULL);
        loop->thread->loops = NULL;
    }
    async__loop_close(loop);
    atomic_fetch_or(&executor->gate, GATE_DRAINING | GATE_CLOSED);
}

int async_loop_fd(const async_executor *loop)
{
    return loop && loop->kind->program_thread == async__loop_thread
               ? atomic_load(&((const struct loop *)loop)->descriptor)
               : -1;
}

size_t async_loop_run(async_executor *executor)
{
    struct loop *loop = (struct loop *)executor;
    if (async_loop_fd(executor) < 0)
        return 0;
    pthread_mutex_lock(&executor->lock);
    if (atomic_load(&loop->descriptor) >= 0) {
        set_thread(loop, this_thread(), true);
        async__bell_silence(loop->bell);
    }
    executor->foreign_calls++;
    executor->activity++;
    pthread_mutex_unlock(&executor->lock);
    /* A push after this signals again; one before it is counted below. */
    atomic_store(&loop->signalled, false);

    size_t ran = 0;
    struct hold hold;
    hold_begin(&hold, executor);
    for (size_t pending = async__queue_shared_entries(&executor->queue);
         pending && !(atomic_load(&executor->gate) & GATE_STOPPED); pending--) {
        async_future *task = async__queue_pop(&executor->queue);
        if (!task)
            break;
        queue_note_room(&executor->queue);
        hold.task = task;
        ran += async__task_serve(task);
    }
    hold_end(&hold);
    async__executor_leave(executor);
    return ran;
}
