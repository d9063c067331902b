/*
 * One thread that waits in the poll set for every watch. It starts with the first, and ends when
 * there has been none for a second. It runs no user code: each watch that is due is settled on a
 * relay thread.
 */
#ifndef ASYNCGEN_IO_POLLER_H
#define ASYNCGEN_IO_POLLER_H
#include "io/watch.h"

/* A future for a descriptor, or with no `events`, for a signal. Never NULL. */
async_future *async__watch(struct async_function *function, int number, uint32_t events);
/* Closing fails every watch with ASYNC_ESHUTDOWN, refuses more, and joins the thread. */
void async__poller_set_closed(bool closed);
/* Pausing joins the thread, and leaves the watches. If it cannot start again, they fail. */
void async__poller_set_paused(bool paused);

#endif
