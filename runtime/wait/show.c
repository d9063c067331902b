#include "wait/show.h"

#include "os/fork.h"

static pthread_mutex_t foreign_lock = PTHREAD_MUTEX_INITIALIZER;
static struct showing *foreign_waits;

static void add_family(struct waiter *waiter, const struct family *family)
{
    if (!family)
        return;
    if (!waiter->ancestor.thread || family->depth < waiter->ancestor.depth)
        waiter->ancestor = (struct ancestor){async__self.thread, family->depth};
    if (family->position < waiter->first_position)
        waiter->first_position = family->position;
}

static void describe_thread(struct showing *showing, struct waiter *waiter)
{
    const struct executor_thread *thread = async__self.thread;
    bool serving = thread && thread->serving;
    waiter->pool =
        serving && thread->may_lend && !thread->executor->ordered ? thread->executor : NULL;
    waiter->keeps_order = (serving && thread->executor->ordered) || async__self.loop_thread;
    waiter->first_position = UINT64_MAX;
    if (thread)
        add_family(waiter, atomic_load(&thread->forks));
    for (const struct call *call = async__self.call; call; call = call->outer) {
        add_family(waiter, call->family);
        if (waiter->pool && !showing->family)
            showing->family = call->family;
        if (!(call->future->traits & IS_DETACHED) &&
            (showing->blocker_count < SHOWN_CALLS - 1 || !call->outer))
            showing->blockers[showing->blocker_count++] =
                (struct sleeper){.link.input = call->future, .blocker.waiter = waiter};
    }
    showing->foreign = async__self.hold;
    while (showing->foreign && !showing->foreign->task)
        showing->foreign = showing->foreign->outer;
    showing->listener.event = &waiter->sleeper.event;
    showing->listener.executor = waiter->pool;
}

static void fill_slot(struct wait_slot *slot, struct waiter *waiter)
{
    pthread_mutex_lock(&slot->lock);
    slot->waiter = waiter;
    pthread_mutex_unlock(&slot->lock);
}

static void list_as_foreign(struct showing *showing, bool listed)
{
    pthread_mutex_lock(&foreign_lock);
    if (listed) {
        showing->next = foreign_waits;
        showing->back = &foreign_waits;
        if (foreign_waits)
            foreign_waits->back = &showing->next;
        foreign_waits = showing;
    } else if ((*showing->back = showing->next)) {
        showing->next->back = showing->back;
    }
    pthread_mutex_unlock(&foreign_lock);
}

/* The calls are running on this thread, so none can settle while its blocker is attached. */
static void set_visible(struct showing *showing, bool visible)
{
    if (async__self.thread)
        fill_slot(&async__self.thread->slot, visible ? showing->waiter : NULL);
    if (async__self.loop_thread)
        fill_slot(async__self.loop_thread, visible ? showing->waiter : NULL);
    if (showing->foreign)
        list_as_foreign(showing, visible);
    for (size_t i = 0; i < showing->blocker_count; i++)
        (visible ? async__link_attach : async__link_detach)(&showing->blockers[i].link);
    if (showing->family)
        async__family_listen(showing->family, visible ? &showing->listener : NULL);
}

void async__show(struct showing *showing, struct waiter *waiter)
{
    showing->waiter = waiter;
    showing->outer = async__self.showing;
    showing->generation = async__generation;
    if (showing->outer)
        set_visible(showing->outer, false);
    describe_thread(showing, waiter);
    set_visible(showing, true);
    async__self.showing = showing;
}

void async__hide(struct showing *showing)
{
    async__listen(showing, 0);
    set_visible(showing, false);
    async__self.showing = showing->outer;
    if (showing->outer) {
        set_visible(showing->outer, true);
        async__event_raise(&showing->outer->waiter->sleeper.event, SLEEPER_LOOK_AGAIN);
    }
}

void async__listen(struct showing *showing, unsigned news)
{
    struct listener *listener = &showing->listener;
    unsigned before = LOAD_RELAXED(&listener->wanted);
    if (!showing->family || before == news)
        return;
    atomic_store(&listener->wanted, news);
    if (!before)
        atomic_fetch_add(&listener->executor->listeners, 1);
    else if (!news)
        atomic_fetch_sub(&listener->executor->listeners, 1);
}

void async__announce_wait(const struct waiter *waiter)
{
    const struct call *call = async__self.call;
    const async_executor *executor =
        waiter->room ? waiter->room : waiter->sleeper.link.input->executor;
    /* In its own pool, this thread lends its own place. */
    if (call && (!executor || executor != waiter->pool))
        async__tell_ancestors(call->family ? call->family->parent : parent_of(call->future),
                              executor, NEWS_OF_CHANGE);
}

void async__visit_foreign_waits(const async_executor *executor,
                                void (*visit)(const async_future *task, const struct waiter *waiter,
                                              void *context),
                                void *context)
{
    pthread_mutex_lock(&foreign_lock);
    for (const struct showing *showing = foreign_waits; showing; showing = showing->next)
        for (const struct hold *hold = showing->foreign; hold; hold = hold->outer)
            if (hold->task && hold->executor == executor)
                visit(hold->task, showing->waiter, context);
    pthread_mutex_unlock(&foreign_lock);
}

static void forget_waits(void)
{
    pthread_mutex_init(&foreign_lock, NULL);
    foreign_waits = NULL;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_waits);
}
