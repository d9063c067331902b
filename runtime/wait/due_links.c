#include "wait/due_links.h"

#include "os/table.h"

#include <stdlib.h>

/* The pending futures that a goal depends on. With no memory to list them, any may be. */
struct needs {
    struct array futures; /* each with a reference */
    struct map listed;
    bool incomplete;
    bool any_due; /* one of them has an input that has settled */
};

static void add_need(struct needs *needs, async_future *future)
{
    size_t *listed = async__map_at(&needs->listed, future);
    if (listed && *listed)
        return;
    async_future **place =
        listed ? async__array_add(&needs->futures, sizeof(async_future *)) : NULL;
    needs->incomplete |= !place;
    if (place) {
        *place = future_retain(future);
        *listed = 1;
    }
}

static void add_inputs(struct needs *needs, async_future *future)
{
    if (future->traits & IS_PROMISE && ((struct promise *)future)->behind)
        add_need(needs, ((struct promise *)future)->behind);
    if (!(future->traits & IS_NODE))
        return;
    if (!async__future_pin(future)) {
        needs->any_due = true; /* it may have been cancelled with a link still to fire */
        return;
    }
    const struct node *node = (struct node *)future;
    for (uint32_t i = 0; i < node->count; i++) {
        if (atomic_load(&node->links[i].input->state) & SETTLED)
            needs->any_due = true;
        else
            add_need(needs, node->links[i].input);
    }
    future_unpin(future);
}

static bool is_needed(struct needs *needs, const struct link *link)
{
    const size_t *listed = needs->incomplete ? NULL : async__map_at(&needs->listed, link->owner);
    return !listed || *listed;
}

/* Unlists the first needed link of any of this thread's loops. */
static struct link *take_needed(struct needs *needs)
{
    for (struct firing *firing = async__self.firing; firing; firing = firing->outer) {
        for (struct link *link = firing->first, *before = NULL; link;
             before = link, link = link->next) {
            if (!is_needed(needs, link))
                continue;
            *(before ? &before->next : &firing->first) = link->next;
            if (firing->last == link)
                firing->last = before;
            return link;
        }
    }
    return NULL;
}

void async__fire_needed_links(async_future *goal)
{
    bool deferring = async__self.deferring;
    /* Again after any has fired, since a body may have returned a future with needs of its own. */
    for (bool fired = true; fired && any_unfired() && !future_settled(goal);) {
        struct needs needs = {0};
        add_need(&needs, goal);
        for (size_t i = 0; i < needs.futures.count; i++)
            add_inputs(&needs, ((async_future **)needs.futures.items)[i]);

        fired = false;
        async__self.deferring = true; /* what they make due waits to be judged in turn */
        for (struct link *link; (needs.any_due || needs.incomplete) && !future_settled(goal) &&
                                (link = take_needed(&needs));
             fired = true)
            link->owner->kind->fire(link);
        async__self.deferring = deferring;

        for (size_t i = 0; i < needs.futures.count; i++)
            future_release(((async_future **)needs.futures.items)[i]);
        free(needs.futures.items);
        free(needs.listed.entries);
    }
}
