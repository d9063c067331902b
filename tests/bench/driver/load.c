#include "load.h"

#include "../native/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <unistd.h>

/* The columns of /proc/stat. */
enum {
    IDLE = 3,
    IO_WAIT = 4,
    COLUMNS = 8
};

static long busy_ticks(void)
{
    char line[256];
    FILE *file = fopen("/proc/stat", "r");
    if (!file || !fgets(line, sizeof line, file))
        die("cannot read /proc/stat");
    fclose(file);
    long busy = 0;
    char *rest = line + strcspn(line, " ");
    for (int column = 0; column < COLUMNS; column++) {
        long ticks = strtol(rest, &rest, 10);
        if (column != IDLE && column != IO_WAIT)
            busy += ticks;
    }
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
