#include "engine/engine.h"

#include <stdarg.h>

void async__engine_catch_up(struct engine *engine)
{
    struct orders *view = &engine->view;
    engine_lock(engine);
    *view = engine->orders;
    engine_unlock(engine);
    /*
     * The runtime's state is read after the orders. Otherwise the orders from after a restart could
     * be combined with the shutdown that came before it.
     */
    bool is_worker = view->is_taking && view->tuning.workers;
    view->is_taking = is_worker && async_provider_may_take(engine->executor);
    /* A call that is being waited for may never end once this process's workers have stopped. */
    view->is_winding_down |= is_worker && async_shutdown_requested();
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

int async__engine_lack_memory(struct async_reason *reason)
{
    return async__engine_fail(ASYNC_ENOMEM, reason, "%s", async_strerror(ASYNC_ENOMEM));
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
