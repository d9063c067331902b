#include "os/fork.h"

#include <assert.h>
#include <pthread.h>

enum {
    MOST_MODULES = 32
};

THREAD_LOCAL bool async__forks_keep_state;

static void (*modules[MOST_MODULES])(void);
static size_t module_count;

static void start_child(void)
{
    for (size_t i = 0; i < module_count && !async__forks_keep_state; i++)
        modules[i]();
}

void async__forget_in_child(void (*forget)(void))
{
    assert(module_count < MOST_MODULES);
    if (!module_count)
        pthread_atfork(NULL, NULL, start_child);
    modules[module_count++] = forget;
}
