#include "load.h"

#include "../native/system.h"

#include <sys/times.h>
#include <unistd.h>

/* The columns of /proc/stat. */
enum {
    USER = 1,
    IDLE = 4,
    IO_WAIT = 5,
    STEAL = 8
};

static long busy_ticks(void)
{
    long busy = 0;
    for (int column = USER; column <= STEAL; column++)
        if (column != IDLE && column != IO_WAIT)
            busy += read_column("/proc/stat", column);
    return busy;
}

struct load_mark mark_load(void)
{
    struct tms own;
    times(&own);
    long ticks = busy_ticks() - own.tms_utime - own.tms_stime - own.tms_cutime - own.tms_cstime;
    return (struct load_mark){(double)wall_ns() / 1e9,
                              (double)ticks / (double)sysconf(_SC_CLK_TCK)};
}

double foreign_load(struct load_mark start)
{
    struct load_mark end = mark_load();
    return (end.foreign - start.foreign) / (end.wall - start.wall);
}
