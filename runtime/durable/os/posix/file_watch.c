/* POSIX tells nobody that a file has changed, so the caller has to look often. */
#include "os/file_watch.h"

#include "os/micros.h"

const int64_t async__file_poll_interval = 100 * MILLISECOND;

void async__file_watch_start(struct file_watch *watch, const char *path)
{
    (void)watch, (void)path;
}

void async__file_watch_end(struct file_watch *watch)
{
    (void)watch;
}

unsigned async__file_watch_take(const struct file_watch *watch)
{
    (void)watch;
    return 0;
}
