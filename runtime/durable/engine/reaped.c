#include "engine/reaped.h"

#include "engine/watch.h"

#include <stdlib.h>

struct reaped {
    struct reaped *next;
    const struct async_function *function;
    bool is_dead;
    unsigned crashes;
    char id[ASYNC_ID_SIZE];
};

/* With no memory, the call is not reported, and its futures settle at the next tick. */
void async__reaped_add(struct reaped **list, const struct async_function *function,
                       const struct call_row *call)
{
    struct reaped *reaped = call_is_live(call->state) ? NULL : malloc(sizeof *reaped);
    if (!reaped)
        return;
    *reaped = (struct reaped){*list, function, call->state == CALL_DEAD, call->crashes, ""};
    (void)snprintf(reaped->id, sizeof reaped->id, "%s", call->id);
    *list = reaped;
}

static void report(const struct engine *engine, const struct reaped *reaped)
{
    struct async_reason message;
    async__engine_fail(0, &message, "call %s is dead, since its worker died %u times", reaped->id,
                       reaped->crashes);
    if (reaped->function)
        async_provider_report(reaped->function, ASYNC_ECRASHED, message.text);
    else
        async__engine_say(engine, "has found that %s", message.text);
}

void async__reaped_finish(struct engine *engine, struct reaped *list, bool succeeded)
{
    for (struct reaped *reaped; (reaped = list); free(reaped)) {
        list = reaped->next;
        if (succeeded && !async__watches_recheck(engine, reaped->id) && reaped->is_dead)
            report(engine, reaped);
    }
}
