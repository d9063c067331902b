#include "os/bell.h"

#include "os/uncancellable.h"

#include <sys/eventfd.h>
#include <unistd.h>

int async__bell_open(void)
{
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void async__bell_ring(int bell)
{
    UNCANCELLABLE;
    (void)eventfd_write(bell, 1);
}

bool async__bell_silence(int bell)
{
    UNCANCELLABLE;
    return eventfd_read(bell, &(eventfd_t){0}) == 0;
}

void async__bell_close(int bell)
{
    UNCANCELLABLE;
    close(bell);
}
