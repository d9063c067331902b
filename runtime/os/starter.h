/*
 * Starting a thread with the process's scheduling (see os/scheduling.h), whichever thread asks.
 * Each back end implements this.
 */
#ifndef ASYNCGEN_STARTER_H
#define ASYNCGEN_STARTER_H

#include "os/thread.h"

/* As async__thread_create. `run` must begin with async__thread_begin. */
int async__thread_start(void *(*run)(void *), void *argument, size_t stack_size);
/* Names the new thread as async__thread_set_name does, and restores its scheduling if need be. */
void async__thread_begin(const char *prefix, unsigned number);

/*
 * Whether the back end may keep a thread whose job is to start others. Passing false joins that,
 * unless a thread below needs it.
 */
void async__starter_keep(bool kept);
/* Gives the calling thread a nice value of its own. Returns 0 or an errno value. */
int async__priority_enter(int nice);
/* Before that thread ends. Does nothing on any other. */
void async__priority_leave(void);

#endif
