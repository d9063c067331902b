#include "time/relay.h"

#include "future/firing.h"
#include "submit/trampoline.h"

async_executor *async__relays[RELAYS];

void async__relay(enum relay relay, void (*action)(void *subject), void *subject)
{
    async__trampoline_send(async__relays[relay], (struct trampoline){subject, action, action});
}

static void fire_stages(void *first)
{
    struct firing firing = {.first = first, .last = first};
    while (firing.last->next)
        firing.last = firing.last->next;
    async__firing_run(&firing);
}

/* As opposed to a combinator, or a call that is only waiting for the future that it returned. */
static bool is_stage(const struct link *link)
{
    const async_future *owner = &link->owner->future;
    return owner->function->run && !(atomic_load(&owner->state) & CLAIMED);
}

void async__relay_stages_of(void (*action)(void *subject), void *subject)
{
    struct firing due = {0}, stages = {0};
    async__firing_begin(&due);
    action(subject);
    /* The stages of one future go together, to keep their order. */
    while (due.first || stages.first) {
        if (stages.first && (!due.first || due.first->input != stages.first->input)) {
            struct link *first = stages.first;
            stages.first = NULL;
            async__relay(RELAY_STAGES, fire_stages, first);
            continue;
        }
        struct link *link = firing_take(&due);
        if (is_stage(link))
            async__firing_add(&stages, link);
        else
            link->owner->kind->fire(link);
    }
    async__firing_end(&due);
}
