/* A bell is a pipe. A full one is readable already, so a ring that does not fit is not lost. */
#include "os/bell.h"

#include "os/native.h"
#include "os/uncancellable.h"

#include <unistd.h>

bool async__bell_open(struct bell *bell)
{
    int ends[2];
    if (!async__open_pipe(ends))
        return false;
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
