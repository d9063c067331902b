/* Creating, naming and joining threads. */
#ifndef ASYNCGEN_OS_THREAD_H
#define ASYNCGEN_OS_THREAD_H

#include "os/native.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * The last thread of a group to have ended. Each thread that ends joins the one before it, so
 * joining this one accounts for them all. The group's lock guards it.
 */
struct departed {
    pthread_t thread;
    bool present;
};

/*
 * Creates a joinable thread with every signal blocked, and `stack_size` bytes of stack besides its
 * thread-local variables. Returns 0 or an errno value. The rest of the runtime uses os/starter.h.
 */
int async__thread_create(void *(*run)(void *), void *argument, size_t stack_size);
/* Puts the caller in `last`, and returns what was there. */
struct departed async__thread_depart(struct departed *last);
/* With no lock held. Does nothing if the thread is absent or is the caller. */
void async__thread_join(struct departed departed);

/* Notes the caller's signal mask. async__thread_unblock gives it to threads that run user code. */
void async__thread_remember_signals(void);
const sigset_t *async__thread_usual_mask(void);
void async__thread_unblock(void);
/* A name has at most 15 bytes, so the prefix is shortened until the number fits. */
void async__thread_set_name(const char *prefix, unsigned number);

/* Half-way down what is left of the caller's stack; or here, if that is not known. */
const char *async__stack_middle(void);

/* Keeps the shared object that holds `address` loaded for the life of the process. */
void async__pin_object(const void *address);

#endif
