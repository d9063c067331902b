#include "io/poller.h"

#include "future/node.h"
#include "io/descriptors.h"
#include "io/signals.h"
#include "os/bell.h"
#include "os/fork.h"
#include "os/starter.h"
#include "os/uncancellable.h"
#include "submit/new_task.h"
#include "time/relay.h"

#include <errno.h>
#include <fcntl.h>

enum {
    STACK_SIZE = 1 << 20,
    LINGER_MILLISECONDS = 1000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static struct poller {
    struct bell bell; /* never closed, since a signal handler may be ringing it */
    size_t watches;   /* that are listed, each with a reference */
    bool has_bell, has_set, running, closed, paused;
    struct departed departed;
} poller;

static void settle(void *subject)
{
    struct watch *watch = subject;
    async_future *future = &watch->node.future;
    const char *name = future->function->name;
    if (!node_claim(&watch->node, STARTED))
        return;
    struct failure *failure = NULL;
    if (watch->code == ASYNC_ESHUTDOWN)
        failure = async__failure_quiet(watch->code, name);
    else if (watch->code)
        failure = async__failure(watch->code, name, "cannot wait for %s %d: %s",
                                 watch->events ? "descriptor" : "signal", watch->number,
                                 async_strerror(watch->code));

    async__task_let_go(future);
    async__task_conclude(future, outcome_failed(failure));
}

/* Needs the lock, and gives it up. `due` may hold `own`, which is settled here. */
static void unlock_and_deliver(struct watch *due, const struct watch *own)
{
    for (const struct watch *watch = due; watch; watch = watch->next)
        poller.watches--;
    pthread_mutex_unlock(&lock);
    for (struct watch *next; due; due = next) {
        next = due->next;
        if (due == own)
            settle(due);
        else
            async__relay(RELAY_STAGES, settle, due);
    }
}

static void *poll_watches(void *unused)
{
    (void)unused;
    async__thread_begin("async-io", 0);
    pthread_mutex_lock(&lock);
    for (bool lingered = false;
         !poller.paused && (poller.watches || !(lingered || poller.closed));) {
        struct poll_event events[POLL_BATCH];
        struct watch *due = NULL;
        sigset_t mask;
        async__signals_mask(&mask);
        int timeout = poller.watches ? -1 : LINGER_MILLISECONDS;
        pthread_mutex_unlock(&lock);
        int count = async__poll_set_wait(events, timeout, &mask);
        lingered = count == 0;
        pthread_mutex_lock(&lock);
        for (int i = 0; i < count; i++) {
            if (events[i].descriptor != poller.bell.descriptor)
                async__descriptors_ready(events[i], &due);
            else if (async__bell_silence(poller.bell))
                async__signals_ready(&due);
        }
        unlock_and_deliver(due, NULL);
        pthread_mutex_lock(&lock);
    }
    poller.running = false;
    struct departed before = async__thread_depart(&poller.departed);
    pthread_cond_broadcast(&ended);
    pthread_mutex_unlock(&lock);
    async__thread_join(before);
    return NULL;
}

/* Needs the lock. Makes the thread look again at its signals and at whether it is needed. */
static void ring(void)
{
    if (poller.running)
        async__bell_ring(poller.bell);
}

/* Needs the lock. */
static int open_set(void)
{
    if (!poller.has_bell && !(poller.has_bell = async__bell_open(&poller.bell)))
        return errno;
    int error = async__poll_set_open(poller.bell);
    poller.has_set = !error;
    return error;
}

/* Needs the lock. */
static bool start_thread(void)
{
    if (!poller.running && !poller.paused)
        poller.running = async__thread_start(poll_watches, NULL, STACK_SIZE) == 0;
    return poller.running || poller.paused;
}

/* Needs the lock. */
static int add(struct watch *watch, struct watch **due)
{
    /* First, or a descriptor that has been closed could turn out to be one of the poller's own. */
    if (watch->events && fcntl(watch->number, F_GETFD) < 0)
        return errno;
    if (watch->events && poller.has_bell &&
        (watch->number == poller.bell.descriptor || watch->number == poller.bell.ringer))
        return EBADF;
    int code = poller.closed ? ASYNC_ESHUTDOWN : poller.has_set ? 0 : open_set();
    if (code)
        return code;
    if (!start_thread())
        return ASYNC_ENOTHREAD;
    if (watch->events)
        return async__descriptors_add(watch, due);
    ring();
    return async__signals_add(poller.bell, watch, due);
}

static void withdraw(struct node *node)
{
    struct watch *watch = (struct watch *)node;
    pthread_mutex_lock(&lock);
    bool listed = watch->events ? async__descriptors_remove(watch) : async__signals_remove(watch);
    poller.watches -= listed;
    if (listed && (!poller.watches || !watch->events))
        ring();
    pthread_mutex_unlock(&lock);
    if (listed)
        future_drop_reference(&node->future);
}

async_future *async__watch(struct async_function *function, int number, uint32_t events)
{
    static const struct node_kind kind = {.withdraw = withdraw, .needs = NEEDS_ALL};
    async__type type = events ? ASYNC__TYPE(void) : ASYNC__TYPE(int);
    struct job job = {.function = function,
                      .frame = &number,
                      .size = type.size,
                      .align = type.align,
                      .type = type.code};
    struct failure *failure;
    async_future *future =
        new_task(&job, (struct node_layout){sizeof(struct watch), 0, &kind}, &failure);
    if (!future)
        return async__job_abandon(&job, failure);
    struct watch *watch = (struct watch *)future, *due = NULL;
    atomic_init(&future->state, WAITING | HAS_LINKS | 2 * REFERENCE);
    watch->number = number;
    watch->events = events;

    pthread_mutex_lock(&lock);
    poller.watches++;
    watch->code = add(watch, &due);
    if (watch->code)
        watch_push(&due, watch);
    unlock_and_deliver(due, watch);
    task_enlist(future);
    return future;
}

/* Needs the lock, and gives it up. */
static void unlock_and_fail_all(int code)
{
    struct watch *due = NULL;
    async__descriptors_clear(&due);
    async__signals_clear(&due);
    ring();
    for (struct watch *watch = due; watch; watch = watch->next)
        watch->code = code;
    unlock_and_deliver(due, NULL);
}

static void join_thread(void)
{
    UNCANCELLABLE;
    pthread_mutex_lock(&lock);
    ring();
    while (poller.running)
        async__condition_wait(&ended, &lock, NEVER);
    struct departed departed = poller.departed;
    poller.departed.present = false;
    if (poller.has_set && !poller.watches) {
        async__poll_set_close();
        poller.has_set = false;
    }
    pthread_mutex_unlock(&lock);
    async__thread_join(departed);
}

void async__poller_set_closed(bool closed)
{
    pthread_mutex_lock(&lock);
    poller.closed = closed;
    if (!closed) {
        pthread_mutex_unlock(&lock);
        return;
    }
    unlock_and_fail_all(ASYNC_ESHUTDOWN);
    join_thread();
}

void async__poller_set_paused(bool paused)
{
    pthread_mutex_lock(&lock);
    poller.paused = paused;
    if (poller.watches && !start_thread())
        unlock_and_fail_all(ASYNC_ENOTHREAD);
    else
        pthread_mutex_unlock(&lock);
    if (paused)
        join_thread();
}

static void forget_watches(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&ended, NULL);
    async__signals_clear(NULL);
    async__descriptors_forget();
    async__poll_set_forget();
    if (poller.has_bell)
        async__bell_close(poller.bell);
    poller = (struct poller){0};
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_watches);
}
