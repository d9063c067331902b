/* A bell is a pipe. A full one is readable already, so a ring that does not fit is not lost. */
#include "os/bell.h"

#include "os/uncancellable.h"

#include <fcntl.h>
#include <unistd.h>

bool async__bell_open(struct bell *bell)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    /* macOS has no pipe2, so a program that another thread starts just now may inherit these. */
    for (int i = 0; i < 2; i++) {
        (void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        (void)fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    *bell = (struct bell){ends[0], ends[1]};
    return true;
}

void async__bell_ring(struct bell bell)
{
    UNCANCELLABLE;
    (void)!write(bell.ringer, "", 1);
}

bool async__bell_silence(struct bell bell)
{
    UNCANCELLABLE;
    char rings[256];
    ssize_t length = read(bell.descriptor, rings, sizeof rings);
    bool was_rung = length > 0;
    while (length == sizeof rings)
        length = read(bell.descriptor, rings, sizeof rings);
    return was_rung;
}

void async__bell_close(struct bell bell)
{
    UNCANCELLABLE;
    close(bell.ringer);
    close(bell.descriptor);
}
