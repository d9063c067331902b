/* The marked functions that the suite calls. Tests choose where most run by replacing "default". */
#ifndef TESTS_WORK_H
#define TESTS_WORK_H

#include "counted.h"
#include "latch.h"

#include <asyncgen/async.h>

/* What bodies leave behind. The fixture resets these after each test. */
extern struct gate gate;
long ticks(void);
const char *notes(void);
void work_reset(void);

struct place {
    char thread[96];
    char executor[ASYNC_MAX_NAME + 1]; /* "" on a thread that belongs to none */
    int thread_id;
};

typedef int job(void *context);
typedef ASYNC_FUTURE(int) future_job(void *context);

ASYNC int twice(int value);
ASYNC int subtract(int from, int amount);
ASYNC struct place where(void);
ASYNC void tick(void);
ASYNC void note(char letter);
/* Returns `value` once `gate` is open. */
ASYNC int hold(int value);
/* Arrives at `gate` without waiting there, and returns once its cancellation is requested. */
ASYNC int await_cancel(int value);
ASYNC void pass_mutex(ASYNC_BORROW pthread_mutex_t *mutex);
ASYNC int fail_with(int code, const char *message);
ASYNC void fail_unseen(int code);
ASYNC void note_text(const char *text);
ASYNC int sum(ASYNC_COPY(count) const int *values, int count);
ASYNC int sum_from(int first, ASYNC_COPY(count) const int *values, int count);
ASYNC void store(ASYNC_COPY(count) const int *values, int count);
/* Arrives at `gate`, takes the future, and gives its value or its failure's code. */
ASYNC int take_argument(ASYNC_FUTURE(int) future);

/* Each returns the future of another call. */
ASYNC ASYNC_FUTURE(int) twice_later(int value);
ASYNC ASYNC_FUTURE(int) fail_later(int code);
ASYNC ASYNC_FUTURE(int) await_cancel_later(int value);

ASYNC int run(job *body, ASYNC_BORROW void *context);
/* The test itself sees to it that `context` outlives these two calls. */
ASYNC void run_void(job *body, ASYNC_STATIC void *context);
ASYNC ASYNC_FUTURE(int) run_later(future_job *body, ASYNC_STATIC void *context);
ASYNC_ON("front") int on_front(job *body, ASYNC_BORROW void *context);
ASYNC_ON("back") int on_back(job *body, ASYNC_BORROW void *context);
ASYNC_ON("outside") int on_outside(job *body, ASYNC_BORROW void *context);
ASYNC_ON("mail") struct place where_mail(void);

ASYNC ASYNC_OWN(counted_release)
struct counted *make(int value);
ASYNC ASYNC_OWN(counted_release)
struct counted *make_held(int value);
ASYNC ASYNC_OWN(counted_release)
struct counted *make_and_fail(int code);
ASYNC ASYNC_SHARED(counted_retain, counted_release)
struct counted *make_shared(int value);
ASYNC ASYNC_BORROW struct counted *lend(ASYNC_BORROW struct counted *counted);
/* Each returns the value; consume also ticks. */
ASYNC int consume(ASYNC_OWN(counted_release) struct counted *counted);
ASYNC int peek(ASYNC_BORROW const struct counted *counted);
ASYNC int share(ASYNC_SHARED(counted_retain, counted_release) struct counted *counted);
/* Runs `body` with `context` if the call is dropped, as the destructor of an owned argument. */
struct last_words {
    job *body;
    void *context;
};
void say_last_words(struct last_words *words);
ASYNC int ignore_words(ASYNC_OWN(say_last_words) struct last_words *words);

#endif
