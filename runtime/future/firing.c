#include "future/firing.h"

#include "os/fork.h"

static _Atomic size_t counted;

void async__firing_begin(struct firing *firing)
{
    struct self *self = &async__self;
    firing->outer = self->firing;
    firing->depth = self->firing ? self->firing->depth + 1 : 1;
    firing->was_deferring = self->deferring;
    self->firing = firing;
    self->deferring = true;
}

void async__firing_end(struct firing *firing)
{
    async__self.firing = firing->outer;
    async__self.deferring = firing->was_deferring;
    if (UNLIKELY(firing->counted))
        atomic_fetch_sub(&counted, 1);
    firing->counted = false; /* it may be begun again */
}

void async__firing_count(void)
{
    struct firing *firing = async__self.firing;
    if (firing && !firing->counted) {
        firing->counted = true;
        atomic_fetch_add(&counted, 1);
    }
}

size_t async__counted_firings(void)
{
    return atomic_load(&counted);
}

void async__firing_add(struct firing *firing, struct link *link)
{
    link->next = NULL;
    if (firing->first)
        firing->last->next = link;
    else
        firing->first = link;
    firing->last = link;
}

void async__firing_run(struct firing *firing)
{
    async__firing_begin(firing);
    for (struct link *link; (link = firing_take(firing));)
        link->owner->kind->fire(link);
    async__firing_end(firing);
}

void async__fire_links(struct link *first, int code)
{
    struct firing own = {0};
    struct firing *firing = async__self.deferring ? async__self.firing : &own;
    first->previous->next = NULL;
    for (struct link *link = first, *next; link; link = next) {
        next = link->next;
        if (link->owner) {
            link->code = code;
            async__firing_add(firing, link);
        } else {
            async__event_raise(&((struct sleeper *)link)->event, SLEEPER_WOKEN);
        }
    }
    if (own.first)
        async__firing_run(&own);
}

static struct link *take_needed_link(void)
{
    for (struct firing *firing = async__self.firing; firing; firing = firing->outer) {
        for (struct link *link = firing->first, *before = NULL; link;
             before = link, link = link->next) {
            if (!(atomic_load(&link->owner->future.state) & NEEDED))
                continue;
            *(before ? &before->next : &firing->first) = link->next;
            if (firing->last == link)
                firing->last = before;
            return link;
        }
    }
    return NULL;
}

bool async__fire_needed_links(void)
{
    bool deferring = async__self.deferring, any = false;
    /* The links that these make due join the list, and fire now only if they are needed too. */
    async__self.deferring = true;
    for (struct link *link; (link = take_needed_link()); any = true)
        link->owner->kind->fire(link);
    async__self.deferring = deferring;
    return any;
}

static void forget_loops(void)
{
    atomic_store(&counted, 0);
    for (struct firing *firing = async__self.firing; firing; firing = firing->outer) {
        firing->first = NULL;
        firing->counted = false;
    }
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_loops);
}
