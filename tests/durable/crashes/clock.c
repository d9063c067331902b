/*
 * A library to preload, which moves a process's date and leaves its monotonic clock alone. The
 * variable TEST_CLOCK names a symbolic link, whose target is the number of seconds to add.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static long offset(void)
{
    char text[32] = "";
    const char *link = getenv("TEST_CLOCK");
    int saved = errno;
    long seconds = link && readlink(link, text, sizeof text - 1) > 0 ? strtol(text, NULL, 10) : 0;
    errno = saved;
    return seconds;
}

static int shifted_time(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (result == 0 && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE))
        now->tv_sec += offset();
    return result;
}

static int shifted_time_of_day(struct timeval *now, void *zone)
{
    struct timespec exact;
    int result = shifted_time(CLOCK_REALTIME, &exact);
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    (void)zone;
    return result;
}

static time_t shifted_seconds(time_t *out)
{
    struct timespec now;
    shifted_time(CLOCK_REALTIME, &now);
    if (out)
        *out = now.tv_sec;
    return now.tv_sec;
}

__typeof__(clock_gettime) clock_gettime __attribute__((alias("shifted_time")));
__typeof__(gettimeofday) gettimeofday __attribute__((alias("shifted_time_of_day")));
__typeof__(time) time __attribute__((alias("shifted_seconds")));
