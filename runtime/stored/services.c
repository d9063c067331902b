/* Small things that the runtime does for a provider. */
#include "future/failure.h"
#include "os/id.h"
#include "os/starter.h"
#include "settings/cron.h"
#include "time/relay.h"

#include <asyncgen/provider.h>

enum {
    STACK_SIZE = 2 << 20
};

struct launch {
    const char *name;
    void (*run)(void *context);
    void *context;
    pthread_t thread;
    struct event has_begun;
};

static void *begin(void *subject)
{
    struct launch *launch = subject;
    void (*run)(void *context) = launch->run;
    void *context = launch->context;
    async__thread_begin(launch->name, 0);
    launch->thread = pthread_self();
    async__event_raise(&launch->has_begun, 1);
    run(context);
    return NULL;
}

int async_provider_thread(pthread_t *thread, const char *name, void (*run)(void *context),
                          void *context)
{
    struct launch launch = {.name = name, .run = run, .context = context};
    int error = async__thread_start(begin, &launch, STACK_SIZE);
    if (!error) {
        async__event_wait(&launch.has_begun, NEVER);
        *thread = launch.thread;
    }
    return error;
}

void async_provider_report(const struct async_function *function, int code, const char *message)
{
    async__relay_failure(async__failure(code, function->name, "%s", message));
}

int64_t async_provider_next_firing(const char *cron, int64_t after)
{
    struct cron parsed;
    struct cron_error error;
    return async__cron_parse(cron, strlen(cron), &parsed, &error) ? async__cron_next(&parsed, after)
                                                                  : INT64_MAX;
}

void async_provider_new_id(char id[ASYNC_ID_SIZE])
{
    async__new_call_id(id);
}
