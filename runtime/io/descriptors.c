#include "io/descriptors.h"

#include <errno.h>
#include <stdlib.h>

struct slot {
    struct watch *first;
    uint32_t
        serial; /* in its events, which tells them from those of an earlier use of the number */
};

static struct slot *slots;
static size_t slot_count;

static bool make_room(size_t descriptor)
{
    if (descriptor < slot_count)
        return true;
    size_t count = 2 * descriptor + 1;
    struct slot *grown = realloc(slots, count * sizeof *grown);
    if (!grown)
        return false;
    memset(grown + slot_count, 0, (count - slot_count) * sizeof *grown);
    slots = grown;
    slot_count = count;
    return true;
}

/* Makes the epoll set agree with the descriptor's watches. Returns 0 or an errno value. */
static int update(int epoll, int descriptor, bool is_new)
{
    struct slot *slot = &slots[descriptor];
    struct epoll_event event = {EPOLLONESHOT,
                                {.u64 = (uint64_t)++slot->serial << 32 | (uint32_t)descriptor}};
    for (const struct watch *watch = slot->first; watch; watch = watch->next)
        event.events |= watch->events;
    int operation = !slot->first ? EPOLL_CTL_DEL : is_new ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
    return epoll_ctl(epoll, operation, descriptor, &event) == 0 ? 0 : errno;
}

int async__descriptors_add(int epoll, struct watch *watch, struct watch **due)
{

    if (!make_room((size_t)watch->number))
        return ASYNC_ENOMEM;
    struct watch **first = &slots[watch->number].first;
    watch_push(first, watch);
    int error = update(epoll, watch->number, !watch->next);
    /* The program closed a descriptor that was being watched, and its number is in use again. */
    if (error == ENOENT) {
        for (struct watch *stale = watch->next; stale; stale = stale->next)
            stale->code = EBADF;
        watches_move(&watch->next, due);
        error = update(epoll, watch->number, true);
    }
    if (error)
        *first = watch->next;
    /* epoll refuses a regular file, which never blocks. */
    if (error == EPERM)
        watch_push(due, watch);
    return error == EPERM ? 0 : error;
}

bool async__descriptors_remove(int epoll, struct watch *watch)
{
    bool listed =
        (size_t)watch->number < slot_count && watch_unlist(&slots[watch->number].first, watch);
    if (listed)
        update(epoll, watch->number, false);
    return listed;
}

void async__descriptors_ready(int epoll, struct epoll_event event, struct watch **due)
{
    uint32_t descriptor = (uint32_t)event.data.u64;
    if (descriptor >= slot_count || slots[descriptor].serial != event.data.u64 >> 32)
        return;
    for (struct watch **place = &slots[descriptor].first, *watch; (watch = *place);) {
        if (event.events & (watch->events | EPOLLERR | EPOLLHUP)) {
            *place = watch->next;
            watch_push(due, watch);
        } else {
            place = &watch->next;
        }
    }
    update(epoll, (int)descriptor, false);
}

void async__descriptors_clear(struct watch **due)
{
    for (size_t i = 0; i < slot_count; i++)
        watches_move(&slots[i].first, due);
    free(slots);
    async__descriptors_forget();
}

void async__descriptors_forget(void)
{
    slots = NULL;
    slot_count = 0;
}
