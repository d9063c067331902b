/*
 * The set is a table, indexed by descriptor. The waiter copies it into a list for poll, and a
 * change to the table rings the bell so that it copies it again. Whoever enlarges the table also
 * allocates a list to match, so a wait needs no memory. `lock` guards `set`, and no other is taken
 * under it.
 */
#include "os/poll_set.h"

#include "os/clock.h"

#include <asyncgen/base.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct list {
    struct pollfd *descriptors;
    uint32_t *serials;
    nfds_t count, reported; /* the results before `reported` have been handed out */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct set {
    struct poll_event *table;
    size_t size;
    struct list larger; /* for the waiter to take over, if it is allocated */
    struct bell bell;
    bool waiter_is_up_to_date;
} set;
static struct list polled; /* the waiter's */

static void free_list(struct list *list)
{
    free(list->descriptors);
    free(list->serials);
    *list = (struct list){0};
}

static bool make_room(size_t descriptor)
{
    if (descriptor < set.size)
        return true;
    size_t size = 2 * descriptor + 1;
    struct poll_event *table = calloc(size, sizeof *table);
    struct list list = {.descriptors = calloc(size, sizeof *list.descriptors),
                        .serials = calloc(size, sizeof *list.serials)};
    if (!table || !list.descriptors || !list.serials) {
        free(table);
        free_list(&list);
        return false;
    }
    if (set.table)
        memcpy(table, set.table, set.size * sizeof *table);
    free(set.table);
    free_list(&set.larger);
    set.table = table;
    set.size = size;
    set.larger = list;
    return true;
}

int async__poll_set_update(struct poll_event wanted, bool is_new)
{
    (void)is_new;
    pthread_mutex_lock(&lock);
    bool has_room = make_room((size_t)wanted.descriptor);
    if (has_room)
        set.table[wanted.descriptor] = wanted;
    if (set.waiter_is_up_to_date)
        async__bell_ring(set.bell);
    set.waiter_is_up_to_date = false;
    pthread_mutex_unlock(&lock);
    return has_room ? 0 : ASYNC_ENOMEM;
}

int async__poll_set_open(struct bell bell)
{
    set.bell = bell;
    return async__poll_set_update((struct poll_event){bell.descriptor, 0, POLLIN}, true);
}

void async__poll_set_close(void)
{
    free(set.table);
    free_list(&set.larger);
    free_list(&polled);
    set = (struct set){0};
}

void async__poll_set_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    set = (struct set){0};
    polled = (struct list){0};
}

static void copy_table(void)
{
    pthread_mutex_lock(&lock);
    if (set.larger.descriptors) {
        free_list(&polled);
        polled = set.larger;
        set.larger = (struct list){0};
    }
    polled.count = polled.reported = 0;
    for (const struct poll_event *entry = set.table; entry < set.table + set.size; entry++) {
        if (!entry->events)
            continue;
        polled.serials[polled.count] = entry->serial;
        polled.descriptors[polled.count++] =
            (struct pollfd){.fd = entry->descriptor, .events = (short)entry->events};
    }
    set.waiter_is_up_to_date = true;
    pthread_mutex_unlock(&lock);
}

static int take_results(struct poll_event events[POLL_BATCH])
{
    int count = 0;
    for (; polled.reported < polled.count && count < POLL_BATCH; polled.reported++) {
        const struct pollfd *found = &polled.descriptors[polled.reported];
        if (found->revents)
            events[count++] = (struct poll_event){found->fd, polled.serials[polled.reported],
                                                  (unsigned short)found->revents};
    }
    return count;
}

int async__poll_set_wait(struct poll_event events[POLL_BATCH], int milliseconds,
                         const sigset_t *mask)
{
    /* The rest of the last poll's come first, or busy descriptors could starve later ones. */
    int count = take_results(events);
    if (count)
        return count;
    copy_table();
    sigset_t before;
    pthread_sigmask(SIG_SETMASK, mask, &before);
    count = poll(polled.descriptors, polled.count, milliseconds);
    if (count < 0 && errno != EINTR)
        clock_pause(10 * MILLISECOND); /* the kernel is short of memory, so it is tried again */
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    pthread_mutex_lock(&lock);
    set.waiter_is_up_to_date = false;
    pthread_mutex_unlock(&lock);
    return count > 0 ? take_results(events) : count;
}
