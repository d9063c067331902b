#include "context.h"

#include "ledger.h"
#include "world.h"

#include <stdlib.h>

/* Relaxed, as the ledger's marks are. */
static atomic_long captures, resources, started_threads;

static _Thread_local void *entered, *started_with;

static void count(atomic_long *counter, long change)
{
    atomic_fetch_add_explicit(counter, change, memory_order_relaxed);
}

/* It is memory of its own, so that a sanitizer sees any use after it has been released. */
static void *new_counted(atomic_long *counter, void *content)
{
    void **value = malloc(sizeof *value);
    if (!value)
        abort();
    *value = content;
    count(counter, 1);
    return value;
}

static void *capture(void)
{
    return new_counted(&captures, &captures);
}

static void *enter(void *captured)
{
    void *displaced = entered;
    EXPECT(*(void **)captured == &captures);
    entered = captured;
    return displaced;
}

static void leave(void *displaced)
{
    EXPECT(entered && *(void **)entered == &captures);
    entered = displaced;
}

static void release(void *captured)
{
    count(&captures, -1);
    free(captured);
}

static const struct async_decorator decorators[] = {{capture, enter, leave, release},
                                                    {capture, enter, leave, release}};

static void *open_resource(void *unused)
{
    (void)unused;
    return new_counted(&resources, (void *)&entered);
}

static void close_resource(void *value, void *unused)
{
    (void)unused;
    count(&resources, -1);
    free(value);
}

static void on_start(void *context)
{
    EXPECT(!started_with);
    started_with = context;
    count(&started_threads, 1);
}

static void on_stop(void *context)
{
    EXPECT(started_with == context);
    started_with = NULL;
    count(&started_threads, -1);
}

void context_begin(void)
{
    for (size_t i = 0; i < 2 && enabled(CONTEXT); i++)
        EXPECT(async_add_decorator(&decorators[i]) == 0);
}

void context_choose_hooks(struct async_config *config, struct dice *dice)
{
    static char contexts[2];
    if (!enabled(CONTEXT) || one_in(dice, 3))
        return;
    config->on_thread_start = on_start;
    config->on_thread_stop = on_stop;
    config->context = &contexts[below(dice, 2)];
}

void context_use(void)
{
    static const struct async_resource resource = {"a resource", open_resource, close_resource,
                                                   NULL};
    if (!enabled(CONTEXT))
        return;
    void **value = async_resource_get(&resource);
    EXPECT(value && *value == (void *)&entered);
    EXPECT(entered);
}

void context_end(void)
{
    for (size_t i = 0; i < 2; i++)
        async_remove_decorator(&decorators[i]);
    EXPECT(captures == 0);
    EXPECT(resources == 0);
    EXPECT(started_threads == 0);
}
