#include "os/poll_set.h"

#include "os/uncancellable.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

_Static_assert(EPOLLIN == POLLIN && EPOLLOUT == POLLOUT && EPOLLERR == POLLERR &&
                   EPOLLHUP == POLLHUP,
               "the events of epoll and of poll are used for each other");

static int epoll = -1;

static int control(int operation, struct poll_event wanted)
{
    struct epoll_event event = {
        wanted.events, {.u64 = (uint64_t)wanted.serial << 32 | (uint32_t)wanted.descriptor}};
    return epoll_ctl(epoll, operation, wanted.descriptor, &event) == 0 ? 0 : errno;
}

int async__poll_set_open(struct bell bell)
{
    epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0)
        return errno;
    int error = control(EPOLL_CTL_ADD, (struct poll_event){bell.descriptor, 0, EPOLLIN});
    if (error)
        async__poll_set_close();
    return error;
}

void async__poll_set_close(void)
{
    UNCANCELLABLE;
    if (epoll >= 0)
        close(epoll);
    epoll = -1;
}

void async__poll_set_forget(void)
{
    async__poll_set_close();
}

int async__poll_set_update(struct poll_event wanted, bool is_new)
{
    int operation = !wanted.events ? EPOLL_CTL_DEL : is_new ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
    wanted.events |= EPOLLONESHOT;
    return control(operation, wanted);
}

int async__poll_set_wait(struct poll_event events[POLL_BATCH], int milliseconds,
                         const sigset_t *mask)
{
    struct epoll_event found[POLL_BATCH];
    int count = epoll_pwait(epoll, found, POLL_BATCH, milliseconds, mask);
    for (int i = 0; i < count; i++)
        events[i] = (struct poll_event){(int)(uint32_t)found[i].data.u64,
                                        (uint32_t)(found[i].data.u64 >> 32), found[i].events};
    return count;
}
