/*
 * A value for ASYNC_OWN(counted_release) and ASYNC_SHARED(counted_retain, counted_release), with a
 * count of those alive. Releasing one too often aborts. Thread-safe.
 */
#ifndef TESTS_COUNTED_H
#define TESTS_COUNTED_H

struct counted;

/* Starts with one reference. */
struct counted *counted_new(int value);
int counted_value(const struct counted *counted);
void counted_retain(struct counted *counted);
void counted_release(struct counted *counted);
/* counted_release, for async_own_result and async_complete_owned. */
void counted_destroy(void *counted);
long counted_alive(void);

#endif
