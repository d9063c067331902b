/*
 * Draining at async_shutdown and at exit.
 *
 * Exit handlers and C++ destructors tear down what bodies use, so the drain must come first. From
 * glibc 2.41, exit also holds a lock, for which a body that called exit would wait for ever. So the
 * drain happens before the C library's exit is entered at all: see os/intercept.h.
 *
 * That cannot be done for the C library's own calls of exit, as in err(3), where the runtime is in
 * a plug-in, or in the POSIX back end. For those there is an exit handler. Except on musl, the main
 * thread registers it again as it begins to exit, so that it is the newest and runs first. The
 * handler lets go of glibc's lock while it drains: see os/libc_locks.h.
 */
#ifndef ASYNCGEN_EXIT_H
#define ASYNCGEN_EXIT_H

#include <stdbool.h>

/* From the constructor. */
void async__exit_set_up(void);
/* When the runtime starts. Needs the registry's lock. False if there is no memory. */
bool async__exit_prepare(void);
/* In the child of a fork, whether or not it keeps its parent's state. */
void async__exit_start_child(void);

/* One thread at a time may end the runtime or pause it. This waits for that turn; false after an
 * exit. */
bool async__take_turn_to_end(void);
/* Needs the registry's lock. */
void async__give_up_turn_to_end(void);
/* While the runtime is paused, an exit leaves its calls alone. */
void async__exit_set_paused(bool paused);

#endif
