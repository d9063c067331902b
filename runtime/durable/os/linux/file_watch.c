#include "os/file_watch.h"

#include "os/micros.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/*
 * Polling is needed even here, because the user may have run out of inotify instances or watches.
 */
const int64_t async__file_poll_interval = SECOND;

void async__file_watch_start(struct file_watch *watch, const char *path)
{
    if (watch->descriptor < 0)
        watch->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    else
        inotify_rm_watch(watch->descriptor, watch->id);
    watch->id = inotify_add_watch(watch->descriptor, path, IN_ATTRIB | IN_MODIFY | IN_MOVE_SELF);
}

void async__file_watch_end(struct file_watch *watch)
{
    if (watch->descriptor >= 0)
        close(watch->descriptor);
    *watch = NO_FILE_WATCH;
}

unsigned async__file_watch_take(const struct file_watch *watch)
{
    /* The events of a watched file have no names, so all have one size. */
    char events[64 * sizeof(struct inotify_event)];
    unsigned changes = 0;
    ssize_t length = sizeof events;
    while (watch->descriptor >= 0 && length == sizeof events) {
        length = read(watch->descriptor, events, sizeof events);
        for (ssize_t at = 0; at < length; at += (ssize_t)sizeof(struct inotify_event)) {
            struct inotify_event event;
            memcpy(&event, events + at, sizeof event);
            changes |= event.mask == IN_MODIFY ? FILE_WRITTEN : FILE_TOUCHED;
        }
    }
    return changes;
}
