/* A future that waits for a descriptor or a signal. The poller's lock guards the lists that it is
 * in. */
#ifndef ASYNCGEN_IO_WATCH_H
#define ASYNCGEN_IO_WATCH_H
#include "future/future.h"

struct watch {
    struct node node;
    int number;      /* of its descriptor or signal */
    uint32_t events; /* POLLIN or POLLOUT; 0 for a signal */
    int code;        /* once it is due: 0, or what it fails with */
    struct watch *next;
};

static inline void watch_push(struct watch **first, struct watch *watch)
{
    watch->next = *first;
    *first = watch;
}

/* Returns false if it was not in the list. */
static inline bool watch_unlist(struct watch **place, const struct watch *watch)
{
    while (*place && *place != watch)
        place = &(*place)->next;
    bool listed = *place != NULL;
    if (listed)
        *place = watch->next;
    return listed;
}

static inline void watches_move(struct watch **from, struct watch **to)
{
    for (struct watch *watch; (watch = *from); watch_push(to, watch))
        *from = watch->next;
}

#endif
