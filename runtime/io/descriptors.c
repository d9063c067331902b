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

/* Makes the poll set agree with the descriptor's watches. Returns 0 or an errno value. */
static int update(int descriptor, bool is_new)
{
    struct slot *slot = &slots[descriptor];
    struct poll_event wanted = {descriptor, ++slot->serial, 0};
    for (const struct watch *watch = slot->first; watch; watch = watch->next)
        wanted.events |= watch->events;
    return async__poll_set_update(wanted, is_new);
}

int async__descriptors_add(struct watch *watch, struct watch **due)
{
    if (!make_room((size_t)watch->number))
        return ASYNC_ENOMEM;
    struct watch **first = &slots[watch->number].first;
    watch_push(first, watch);
    int error = update(watch->number, !watch->next);
    /* The program closed a descriptor that was being watched, and its number is in use again. */
    if (error == ENOENT) {
        for (struct watch *stale = watch->next; stale; stale = stale->next)
            stale->code = EBADF;
        watches_move(&watch->next, due);
        error = update(watch->number, true);
    }
    if (error)
        *first = watch->next;
    /* It is always ready, as a regular file is. */
    if (error == EPERM)
        watch_push(due, watch);
    return error == EPERM ? 0 : error;
}

bool async__descriptors_remove(struct watch *watch)
{
    bool listed =
        (size_t)watch->number < slot_count && watch_unlist(&slots[watch->number].first, watch);
    if (listed)
        update(watch->number, false);
    return listed;
}

void async__descriptors_ready(struct poll_event event, struct watch **due)
{
    size_t descriptor = (size_t)event.descriptor;
    if (descriptor >= slot_count || slots[descriptor].serial != event.serial)
        return;
    for (struct watch **place = &slots[descriptor].first, *watch; (watch = *place);) {
        if (event.events & (watch->events | POLLERR | POLLHUP | POLLNVAL)) {
            watch->code = event.events & POLLNVAL ? EBADF : 0;
            *place = watch->next;
            watch_push(due, watch);
        } else {
            place = &watch->next;
        }
    }
    update(event.descriptor, false);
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
