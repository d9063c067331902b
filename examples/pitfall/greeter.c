#include "greeter.impl.h"

#include <stdio.h>

void greet(const char *how)
{
    printf("%s: on %s\n", how, async_thread_name());
}

void greet_from_own_module(void)
{
    /* The pitfall, which the compiler and `asyncgen check` report: the plain name is the body. */
    greet("greet from its own module");

    /* The two cures: ask for the executor, or say that the caller's thread is meant. */
    async_release(greet_async("greet_async from its own module"));
    greet_direct("greet_direct from its own module");
}
