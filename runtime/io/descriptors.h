/* The watches of each descriptor, and its place in the poll set. Everything here needs the
 * poller's lock. */
#ifndef ASYNCGEN_IO_DESCRIPTORS_H
#define ASYNCGEN_IO_DESCRIPTORS_H
#include "io/watch.h"
#include "os/poll_set.h"

/*
 * For an open descriptor. Returns 0 or an error code. A watch that is ready at once goes to `due`.
 */
int async__descriptors_add(struct watch *watch, struct watch **due);
/* Returns false if it was not listed. */
bool async__descriptors_remove(struct watch *watch);
/* Moves the watches that the event satisfies to `due`. */
void async__descriptors_ready(struct poll_event event, struct watch **due);
/* Moves every watch to `due`, and leaves the poll set as it is. */
void async__descriptors_clear(struct watch **due);
/* In the child of a fork, where the table may be half-way through a change. */
void async__descriptors_forget(void);

#endif
