#include "copier.impl.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an errno value. */
static int copy_to(int in, const char *target)
{
    struct stat status;
    if (fstat(in, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    int out = open(target, O_WRONLY | O_CREAT | O_EXCL, status.st_mode & 0777);
    if (out < 0)
        return errno;

    ssize_t sent;
    do
        sent = sendfile(out, in, NULL, 1 << 20);
    while (sent > 0);
    int error = sent < 0 ? errno : 0;
    if (close(out) != 0 && !error)
        error = errno;
    if (error)
        unlink(target);
    return error;
}

void copy_file(const char *source, const char *folder)
{
    const char *slash = strrchr(source, '/');
    char target[PATH_MAX];
    if (snprintf(target, sizeof target, "%s/%s", folder, slash ? slash + 1 : source) >= PATH_MAX) {
        async_fail(ENAMETOOLONG, "cannot copy %s", source);
        return;
    }
    int in = open(source, O_RDONLY);
    if (in < 0) {
        async_fail(errno, "cannot open %s", source);
        return;
    }
    int error = copy_to(in, target);
    close(in);
    if (error)
        async_fail(error, "cannot copy %s to %s", source, target);
    else
        printf("copied %s on %s\n", source, async_thread_name());
}
