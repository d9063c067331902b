#include "os/bell.h"

#include "os/uncancellable.h"

#include <sys/eventfd.h>
#include <unistd.h>

bool async__bell_open(struct bell *bell)
{
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (descriptor >= 0)
        *bell = (struct bell){descriptor, descriptor};
    return descriptor >= 0;
}

void async__bell_ring(struct bell bell)
{
    UNCANCELLABLE;
    (void)eventfd_write(bell.ringer, 1);
}

bool async__bell_silence(struct bell bell)
{
    UNCANCELLABLE;
    return eventfd_read(bell.descriptor, &(eventfd_t){0}) == 0;
}

void async__bell_close(struct bell bell)
{
    UNCANCELLABLE;
    close(bell.descriptor);
}
