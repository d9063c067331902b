/* The marked functions that are called while faults are injected. */
#ifndef TESTS_SUBJECTS_H
#define TESTS_SUBJECTS_H

#include "latch.h"

#include <asyncgen/async.h>

/* An owned or shared value that needs no memory. Only the number alive is kept. */
struct token;
struct token *token_new(void);
void token_retain(struct token *token);
void token_release(void *token);
long tokens_alive(void);

struct aligned {
    _Alignas(256) int value;
};

ASYNC int twice(int value);
ASYNC int add(int first, int second);
ASYNC ASYNC_FUTURE(int) twice_later(int value);
ASYNC size_t measure(const char *text);
ASYNC ASYNC_STRING const char *echo(const char *text);
ASYNC ASYNC_COPY(1) const struct aligned *echo_aligned(ASYNC_COPY(1) const struct aligned *one);
ASYNC int fail_with(int code, const char *message);
ASYNC ASYNC_OWN(token_release)
struct token *make(void);
ASYNC int consume(ASYNC_OWN(token_release) struct token *token);
ASYNC int share(ASYNC_SHARED(token_retain, token_release) struct token *token);
/* Adds one to fired(). */
ASYNC_ON("wide") void fire(ASYNC_OWN(token_release) struct token *token);
size_t fired(void);
ASYNC_ON("steal") int fibonacci(int n);

/* These have policies, some of them in faults.ini. Those that return an int give 42. */
ASYNC int keyed(ASYNC_KEY const char *key, ASYNC_BORROW struct gate *gate);
/* It returns the future of a later call with its own key, `depth` times over. */
ASYNC ASYNC_FUTURE(int) keyed_cycle(ASYNC_KEY int key, int depth);
ASYNC_ON("wide") int numbered(ASYNC_KEY size_t key);
ASYNC_ON("wide") int ranked(ASYNC_PRIORITY int priority);
/* Only its third attempt succeeds. */
ASYNC int flaky(ASYNC_KEY int key, ASYNC_SHARED(token_retain, token_release) struct token *token);
ASYNC int always_fails(void);
/* These two never end in time. */
ASYNC int overdue(ASYNC_SHARED(token_retain, token_release) struct token *token);
ASYNC ASYNC_FUTURE(int) overdue_later(ASYNC_OWN(token_release) struct token *token);
ASYNC int limited(ASYNC_BORROW struct gate *gate);
ASYNC int paced(void);
ASYNC int hourly(void);
/* Adds one to fired(). */
ASYNC_ON("serial") void nightly(void);

/* Callbacks. The first two give 42. */
void give_answer(int *result, void *unused);
void pass_gate(int *result, void *gate);
void add_one(int *result, const int *value, void *unused);

#endif
