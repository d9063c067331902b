#ifndef LINES_H
#define LINES_H

#include <asyncgen/async.h>

/* Blocks for as long as the file takes to read, so it must stay off the loop. */
ASYNC_ON("disk") long count_lines(const char *path);

/* Runs on the loop's thread, where it may touch the loop's state with no lock. */
ASYNC_ON("loop") void show_lines(long lines, const char *path);

#endif
