/*
 * A thread of the program may have a pthread_cancel pending when it calls the runtime. If it were
 * to act on that there, it could leave a lock held or a call unsettled. So any function that can
 * reach a cancellation point, such as stdio, open or pthread_join, begins with UNCANCELLABLE.
 */
#ifndef ASYNCGEN_UNCANCELLABLE_H
#define ASYNCGEN_UNCANCELLABLE_H

#include <pthread.h>

static inline int disable_thread_cancel(void)
{
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void restore_thread_cancel(const int *before)
{
    pthread_setcancelstate(*before, NULL);
}

/* Holds off pthread_cancel until the end of the enclosing block. */
#define UNCANCELLABLE                                                                \
    __attribute__((cleanup(restore_thread_cancel), unused)) const int cancel_state = \
        disable_thread_cancel()

#endif
