/*
 * Keeping forks away from the dynamic loader. Unwinding a stack or looking up an address may take a
 * lock of the loader's that glibc does not reset in the child of a fork. If another thread had it
 * at that moment, the child would wait for it for ever.
 */
#ifndef ASYNCGEN_OS_LOADER_H
#define ASYNCGEN_OS_LOADER_H

/* A fork waits until no thread is between these two. They do not nest. */
void async__loader_enter(void);
void async__loader_leave(void);

#endif
