/* These are open file description locks, which Linux keeps apart from those of flock. */
#include "os/file_locks.h"

#include <errno.h>
#include <fcntl.h>

const char async__turnstile_suffix[] = "";

static int set_lock(int descriptor, int command, struct flock lock)
{
    return fcntl(descriptor, command, &lock) == 0 ? 0 : errno;
}

int async__turnstile_set(int descriptor, bool locked)
{
    return set_lock(descriptor, F_OFD_SETLKW,
                    (struct flock){.l_type = locked ? F_WRLCK : F_UNLCK, .l_len = 1});
}

int async__lasting_lock_take(int descriptor, off_t start, off_t length)
{
    return set_lock(descriptor, F_OFD_SETLK,
                    (struct flock){.l_type = F_RDLCK, .l_start = start, .l_len = length});
}

void async__lasting_lock_drop(int descriptor)
{
    set_lock(descriptor, F_OFD_SETLK, (struct flock){.l_type = F_UNLCK});
}
