/*
 * Tells the caller when a file changes. On Linux this uses inotify. The POSIX back end reports no
 * changes, so there the caller relies on polling.
 */
#ifndef ASYNCGEN_DURABLE_OS_FILE_WATCH_H
#define ASYNCGEN_DURABLE_OS_FILE_WATCH_H

#include <stdint.h>

enum {
    FILE_WRITTEN = 1, /* or truncated */
    FILE_TOUCHED = 2  /* anything else, such as a change of its times or its name */
};

struct file_watch {
    int descriptor; /* polls readable when there are changes; or -1 */
    int id;
};
#define NO_FILE_WATCH ((struct file_watch){-1, -1})

/* How often the caller should poll for changes that were not reported, in microseconds. */
extern const int64_t async__file_poll_interval;

/* Watches this file in place of any other. If the system refuses, no changes are reported. */
void async__file_watch_start(struct file_watch *watch, const char *path);
/* It only closes a descriptor, so the child of a fork may call it. */
void async__file_watch_end(struct file_watch *watch);
/* The changes since the last call. It does not wait. */
unsigned async__file_watch_take(const struct file_watch *watch);

#endif
