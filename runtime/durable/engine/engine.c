#include "engine/engine.h"

#include <stdarg.h>
#include <unistd.h>

void async__engine_reset(struct engine *engine)
{
    pthread_mutex_init(&engine->lock, NULL);
    condition_init(&engine->answered);
    condition_init(&engine->leases_changed);
    struct shared *shared = &engine->shared;
    *shared = (struct shared){.tuning = shared->tuning, .wake_ends = {-1, -1}};
    TAILQ_INIT(&shared->writes);
    TAILQ_INIT(&shared->queries);
    TAILQ_INIT(&shared->new_watches);
    TAILQ_INIT(&shared->runs);
    TAILQ_INIT(&shared->ended);
    engine->own = (struct own){0};
    TAILQ_INIT(&engine->own.watch_queue);
    for (struct function *function = engine->functions; function; function = function->next)
        function->queued = function->unended = 0;
}

void async__engine_wake(struct engine *engine)
{
    struct shared *shared = &engine->shared;
    if (shared->is_asleep && !shared->is_woken)
        (void)!write(shared->wake_ends[1], "", 1);
    shared->is_woken = true;
}

struct function *async__engine_function(const struct engine *engine,
                                        const struct async_function *function)
{
    struct function *each = engine->functions;
    while (each && each->function != function)
        each = each->next;
    return each;
}

int async__engine_fail(int code, struct async_reason *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason->text, sizeof reason->text, format, arguments);
    va_end(arguments);
    return code;
}

void async__engine_say(const struct engine *engine, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "asyncgen: executor \"%s\" %s\n", async_executor_name(engine->executor),
                  text);
}
