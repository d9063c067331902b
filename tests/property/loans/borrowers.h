/* The bodies of the loan test. Each uses its part's buffer when it begins and before it returns. */
#ifndef TESTS_BORROWERS_H
#define TESTS_BORROWERS_H

#include "book.h"

#define LENT ASYNC_BORROW struct part *
/* For a part with no loan. */
#define NOT_LENT ASYNC_STATIC struct part *

ASYNC_BEGIN("pool")
int borrow(LENT part);
int borrow_next(int input, LENT part);
int abstain(NOT_LENT part);
void abstain_quietly(NOT_LENT part);
int abstain_next(int input, NOT_LENT part);
/* Returns the future of a tree to which it passes the loan on. */
int_future pass_on(LENT part);
/* Borrows nothing, and returns the future of a tree whose loan an observer reclaims. */
int_future lend_own(NOT_LENT part);
ASYNC_END

ASYNC_ON("tight") int borrow_tight(LENT part);
ASYNC_ON("serial") int borrow_serial(LENT part);
/* Takes a call that is queued behind it, and then reclaims what it lent to that call. */
ASYNC_ON("serial") int wait_in_vain(NOT_LENT part);
ASYNC_ON("steal") int borrow_in_forks(LENT part, unsigned height);
/* Lends to a tree of its own, and waits for it. */
ASYNC_ON("aside") int lend_and_wait(LENT part);

/* Callbacks, whose context is a part. */
void on_execute(void *part);
void on_submit(int *result, void *part);
void on_value(int *result, const int *value, void *part);
void on_values(int *result, const int *first, const int *second, void *part);
void on_error(int *result, const struct async_error *error, void *part);
void on_either(int *result, const int *value, const struct async_error *error, void *part);
int_future on_value_pass_on(const int *value, void *part);
int_future on_error_pass_on(const struct async_error *error, void *part);
void on_end(const int *value, const struct async_error *error, void *context);
void on_scope_end(const void *value, const struct async_error *error, void *context);

#endif
