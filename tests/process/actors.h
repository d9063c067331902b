/* The marked functions of the scenes. */
#ifndef TESTS_ACTORS_H
#define TESTS_ACTORS_H

#include "latch.h"

#include <asyncgen/async.h>

#include <stdatomic.h>

typedef int job(void *context);

ASYNC int twice(int value);
ASYNC int run(job *body, ASYNC_BORROW void *context);
ASYNC int add_to(ASYNC_BORROW atomic_long *count);
/* Fails with EDOM. */
ASYNC void stumble(void);
/* Counts the leaves of a binary tree of that height, by fork and join. */
ASYNC_ON("steal") long count_leaves(int height, ASYNC_BORROW atomic_long *visits);

/* Both are cancellation points. */
char *clone_text(const char *text);
void drop_text(char *text);
ASYNC void keep_texts(ASYNC_OWN(drop_text) char *owned,
                      ASYNC_CLONE(clone_text, drop_text) const char *cloned);

ASYNC_BEGIN("serial")
int hold(ASYNC_BORROW struct gate *gate);
/* Passes the gate, then calls exit. */
void quit(ASYNC_STATIC struct gate *gate, int status);
/* Prints a line. */
void say(const char *text);
int add_in_turn(ASYNC_BORROW atomic_long *count);
int run_in_turn(job *body, ASYNC_BORROW void *context);
ASYNC_END

#endif
