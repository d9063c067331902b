#include "sqlite/bell.h"

#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    ALL_NEWS = NEWS_OF_WORK | NEWS_OF_ENDS,
    OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOFOLLOW
};

bool async__sqlite_bell_is_at(const struct bell *bell, const char *path)
{
    struct stat status;
    return bell->file >= 0 && stat(path, &status) == 0 && status.st_ino == bell->status.st_ino &&
           status.st_dev == bell->status.st_dev;
}

static int create(const char *path, const char *database)
{
    struct stat like;
    int file = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
    if (file >= 0 && stat(database, &like) == 0) {
        (void)fchmod(file, (like.st_mode & 0666) | 0600);
        (void)!fchown(file, geteuid() == 0 ? like.st_uid : (uid_t)-1, like.st_gid);
    }
    return file;
}

/* If the user has no inotify instance or watch left, the store's poll finds the calls. */
static void watch(struct bell *bell, const char *path)
{
    if (bell->watcher < 0)
        bell->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    else
        inotify_rm_watch(bell->watcher, bell->watch);
    bell->watch = inotify_add_watch(bell->watcher, path, IN_ATTRIB | IN_MODIFY | IN_MOVE_SELF);
}

int async__sqlite_bell_open(struct bell *bell, const char *path, const char *database, bool watches)
{
    int file = create(path, database);
    if (file < 0 && errno == EEXIST)
        file = open(path, OPEN_FLAGS);
    if (file < 0)
        return errno;
    if (bell->file >= 0)
        close(bell->file);
    bell->file = file;
    if (watches)
        watch(bell, path);
    return fstat(file, &bell->status) == 0 ? 0 : errno;
}

void async__sqlite_bell_close(struct bell *bell)
{
    if (bell->file >= 0)
        close(bell->file);
    if (bell->watcher >= 0)
        close(bell->watcher);
    *bell = CLOSED_BELL;
}

static int set_turnstile(const struct bell *bell, short type)
{
    struct flock first_byte = {.l_type = type, .l_whence = SEEK_SET, .l_len = 1};
    while (fcntl(bell->file, F_OFD_SETLKW, &first_byte) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

/*
 * With flock alone, a busy writer would take the lock again before the one that it woke had run. So
 * the next in line holds a second lock, the turnstile, while it waits.
 */
int async__sqlite_bell_lock(const struct bell *bell)
{
    int error = set_turnstile(bell, F_WRLCK);
    while (!error && flock(bell->file, LOCK_EX) != 0)
        error = errno == EINTR ? 0 : errno;
    set_turnstile(bell, F_UNLCK);
    return error;
}

void async__sqlite_bell_unlock(const struct bell *bell)
{
    flock(bell->file, LOCK_UN);
}

static unsigned drain(const struct bell *bell)
{
    /* The events of a watched file have no names, so all have one size. */
    char events[64 * sizeof(struct inotify_event)];
    unsigned news = 0;
    ssize_t length = sizeof events;
    while (bell->watcher >= 0 && length == sizeof events) {
        length = read(bell->watcher, events, sizeof events);
        for (ssize_t at = 0; at < length; at += (ssize_t)sizeof(struct inotify_event)) {
            struct inotify_event event;
            memcpy(&event, events + at, sizeof event);
            news |= event.mask == IN_MODIFY ? NEWS_OF_ENDS : ALL_NEWS;
        }
    }
    return news;
}

void async__sqlite_bell_ring(struct bell *bell, unsigned news)
{
    bell->news |= drain(bell);
    if (news == NEWS_OF_ENDS)
        (void)!ftruncate(bell->file, bell->status.st_size);
    else
        (void)futimens(bell->file, NULL);
    drain(bell);
}

unsigned async__sqlite_bell_take_news(struct bell *bell)
{
    unsigned news = bell->news | drain(bell);
    bell->news = 0;
    return news;
}
