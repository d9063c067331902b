/*
 * Usually the thread that asks has that scheduling, and creates the new one itself. Otherwise the
 * new thread restores its own. But without privilege a thread can never raise its priority again.
 * So an unprivileged process keeps one idle thread, the starter, which has the usual scheduling and
 * creates threads for those that do not.
 */
#include "os/starter.h"

#include "os/fork.h"
#include "os/linux/scheduling.h"
#include "os/sleep.h"

enum {
    STARTER_STACK_SIZE = 256 * 1024
};

struct request {
    void *(*run)(void *); /* NULL asks the starter to end */
    void *argument;
    size_t stack_size;
    int error;
    struct departed starter;
    struct event answered;
};

/* Held for the whole of a request. The starter itself takes no lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_kept, is_running;
static size_t clients; /* threads with a priority of their own */
static struct request *pending;
static struct event asked;
static THREAD_LOCAL bool is_client;
/* Set once a thread has inherited other scheduling. From then on, new threads check their own. */
static atomic_bool some_inherited;

static void *serve_requests(void *unused)
{
    (void)unused;
    async__scheduling_note_thread();
    async__thread_set_name("async-starter", 0);
    for (bool serving = true; serving;) {
        async__event_wait(&asked, NEVER);
        async__event_clear(&asked, 1);
        struct request *request = pending;
        serving = request->run != NULL;
        if (serving)
            request->error =
                async__thread_create(request->run, request->argument, request->stack_size);
        else
            async__thread_depart(&request->starter);
        async__event_raise(&request->answered, 1);
    }
    return NULL;
}

static void ask(struct request *request)
{
    pending = request;
    async__event_raise(&asked, 1);
    async__event_wait(&request->answered, NEVER);
    pending = NULL;
}

/*
 * Needs the lock, and gives it up. Starts the starter or ends it, as is now due. If it cannot be
 * started, the next thread that comes this way tries again.
 */
static void review_and_unlock(void)
{
    struct request farewell = {0};
    bool wanted = is_kept || clients;
    if (is_running && !wanted) {
        ask(&farewell);
        is_running = false;
    } else if (!is_running && wanted && !async__scheduling_can_be_restored() &&
               async__scheduling_is_usual()) {
        is_running = async__thread_create(serve_requests, NULL, STARTER_STACK_SIZE) == 0;
    }
    pthread_mutex_unlock(&lock);
    async__thread_join(farewell.starter);
}

int async__thread_start(void *(*run)(void *), void *argument, size_t stack_size)
{
    struct request request = {.run = run, .argument = argument, .stack_size = stack_size};
    bool usual = async__scheduling_is_usual();
    pthread_mutex_lock(&lock);
    bool delegated = !usual && is_running;
    if (delegated)
        ask(&request);
    else if (!usual)
        atomic_store(&some_inherited, true);
    review_and_unlock();
    return delegated ? request.error : async__thread_create(run, argument, stack_size);
}

void async__thread_begin(const char *prefix, unsigned number)
{
    if (atomic_load(&some_inherited))
        async__scheduling_restore();
    async__scheduling_note_thread();
    async__thread_set_name(prefix, number);
}

void async__starter_keep(bool kept)
{
    pthread_mutex_lock(&lock);
    is_kept = kept;
    review_and_unlock();
}

int async__priority_enter(int nice)
{
    pthread_mutex_lock(&lock);
    is_client = true;
    clients++;
    review_and_unlock();
    return async__scheduling_set_nice(nice);
}

void async__priority_leave(void)
{
    if (!is_client)
        return;
    is_client = false;
    pthread_mutex_lock(&lock);
    clients--;
    review_and_unlock();
}

static void forget_starter(void)
{
    pthread_mutex_init(&lock, NULL);
    async__event_clear(&asked, 1);
    clients = 0;
    is_running = is_client = false;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_starter);
}
