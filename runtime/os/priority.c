#include "os/priority.h"

#include "os/sleep.h"
#include "os/thread.h"

#include <errno.h>
#include <sys/resource.h>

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

/* Held for the whole of a request. No other lock is taken under it, and the starter takes none. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t clients;
static struct request *pending;
static struct event asked;
static THREAD_LOCAL bool is_client;

static void *serve_requests(void *unused)
{
    (void)unused;
    async__thread_set_name("async-starter", 0);
    for (bool serving = true; serving;) {
        async__event_wait(&asked, NEVER);
        async__event_clear(&asked, 1);
        struct request *request = pending;
        serving = request->run != NULL;
        if (serving)
            request->error =
                async__thread_start(request->run, request->argument, request->stack_size);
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

int async__priority_enter(int nice)
{
    pthread_mutex_lock(&lock);
    int error = clients ? 0 : async__thread_start(serve_requests, NULL, STARTER_STACK_SIZE);
    is_client = !error;
    clients += is_client;
    pthread_mutex_unlock(&lock);
    /* On Linux the nice value belongs to a thread. */
    return error || setpriority(PRIO_PROCESS, (id_t)async__thread_id(), nice) == 0 ? error : errno;
}

void async__priority_leave(void)
{
    if (!is_client)
        return;
    is_client = false;
    struct request request = {0};
    pthread_mutex_lock(&lock);
    if (--clients == 0)
        ask(&request);
    pthread_mutex_unlock(&lock);
    async__thread_join(request.starter);
}

int async__start_at_usual_priority(void *(*run)(void *), void *argument, size_t stack_size)
{
    if (!is_client)
        return async__thread_start(run, argument, stack_size);
    struct request request = {.run = run, .argument = argument, .stack_size = stack_size};
    pthread_mutex_lock(&lock);
    ask(&request);
    pthread_mutex_unlock(&lock);
    return request.error;
}

void async__priority_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    async__event_clear(&asked, 1);
    clients = 0;
    is_client = false;
}
