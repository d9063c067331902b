#include "stacks.h"

#include "world.h"

static _Thread_local bool waiting;
static _Thread_local unsigned stages_running;

/* A fork-join worker runs other calls while it waits, because that is what the type is for. */
void wait_begins(void)
{
    if (!enabled(OWN_STACKS) || stages_running)
        return;
    unsigned where = world_current();
    waiting = where == ALL_EXECUTORS || world.types[where] != ASYNC_TYPE_FORK_JOIN;
}

int wait_ends(int code)
{
    waiting = false;
    return code;
}

void expect_own_stack(void)
{
    EXPECT(!waiting);
}

void body_begins(struct ticket *ticket)
{
    expect_own_stack();
    mark(ticket, RAN);
}

void stage_begins(void)
{
    stages_running++;
}

void stage_ends(void)
{
    stages_running--;
}
