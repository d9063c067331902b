#include "task/adopters.h"

#include "future/firing.h"
#include "os/fork.h"

/* There are several lists, so that threads seldom meet at a lock. */
enum {
    LISTS = 16
};

static struct list {
    alignas(APART) pthread_mutex_t lock;
    struct adopter_entry *first;
} lists[LISTS] = {[0 ... LISTS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};

static struct list *list_for(const struct node *node)
{
    return &lists[((uintptr_t)node / CACHE_LINE * 2654435761U >> 16) % LISTS];
}

static struct adopter_entry *entry_of(const struct node *node)
{
    return (struct adopter_entry *)node->links - 1;
}

void async__adopters_add(struct node *node)
{
    struct adopter_entry *entry = entry_of(node);
    /* An ordinary call is in a queue or on a thread, so a drain waits for it anyway. */
    if (entry->node || !(node->links[0].input->traits & (IS_PROMISE | IS_NODE)))
        return;
    struct list *list = list_for(node);
    pthread_mutex_lock(&list->lock);
    *entry = (struct adopter_entry){.next = list->first, .back = &list->first, .node = node};
    if (list->first)
        list->first->back = &entry->next;
    list->first = entry;
    pthread_mutex_unlock(&list->lock);
}

void async__adopters_remove(struct node *node)
{
    struct adopter_entry *entry = entry_of(node);
    if (!entry->node)
        return;
    if (!async__self.thread)
        async__firing_count();
    struct list *list = list_for(node);
    pthread_mutex_lock(&list->lock);
    if ((*entry->back = entry->next))
        entry->next->back = entry->back;
    pthread_mutex_unlock(&list->lock);
}

bool async__is_listed_adopter(async_future *future)
{
    if (!(atomic_load(&future->state) & ADOPTING) ||
        future->function->result.carry != ASYNC_CARRY_FUTURE)
        return false;
    const struct node *node = (struct node *)future;
    struct list *list = list_for(node);
    pthread_mutex_lock(&list->lock);
    bool listed = entry_of(node)->node != NULL;
    pthread_mutex_unlock(&list->lock);
    return listed;
}

bool async__adopters_remain(void)
{
    bool any = false;
    for (struct list *list = lists; list < lists + LISTS && !any; list++) {
        pthread_mutex_lock(&list->lock);
        any = list->first != NULL;
        pthread_mutex_unlock(&list->lock);
    }
    return any;
}

/* One that is pinned may be about to be bypassed and freed, and any other is about to settle. */
static bool retain_if_adopting(async_future *call)
{
    uint64_t state = atomic_load(&call->state);
    return (state & (ADOPTING | PINNED)) == ADOPTING &&
           atomic_compare_exchange_strong(&call->state, &state, state + REFERENCE);
}

void async__adopters_select(int64_t since,
                            bool (*choose)(async_future *call, int64_t noticed, void *context),
                            void *context, struct array *chosen)
{
    int64_t now = clock_now();
    for (struct list *list = lists; list < lists + LISTS; list++) {
        pthread_mutex_lock(&list->lock);
        for (struct adopter_entry *entry = list->first; entry; entry = entry->next) {
            async_future *call = &entry->node->future;
            entry->noticed = entry->noticed < since ? now : entry->noticed;
            async_future **place = choose(call, entry->noticed, context)
                                       ? async__array_add(chosen, sizeof(async_future *))
                                       : NULL;
            if (place && retain_if_adopting(call))
                *place = call;
            else if (place)
                chosen->count--;
        }
        pthread_mutex_unlock(&list->lock);
    }
}

static void reset_lists(void)
{
    for (struct list *list = lists; list < lists + LISTS; list++)
        *list = (struct list){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(reset_lists);
}
