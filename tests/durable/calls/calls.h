/* The durable functions that the tests call. */
#ifndef TESTS_DURABLE_CALLS_H
#define TESTS_DURABLE_CALLS_H

#include <asyncgen/async.h>
#include <stdint.h>
#include <stdlib.h>

/* What a body does after it has logged its value on the board. It then gives that value. */
enum deed {
    RETURN,
    HOLD,        /* waits until the board is opened, or fails when it is asked to stop */
    HOLD_DEAF,   /* waits until the board is opened, whatever happens */
    HOLD_ONCE,   /* HOLD, in the first attempt only */
    YIELD,       /* waits for a shutdown, and gives its call back */
    FAIL,        /* with EIO */
    FAIL_TWICE,  /* in the first two attempts */
    CRASH,       /* kills its process */
    CRASH_ONCE,  /* in the first attempt only */
    GIVE_ATTEMPT /* gives async_attempt() in place of the value */
};

struct sample {
    uint64_t most;
    int64_t least;
    double real;
    short grid[2][2];
};

struct letter {
    ASYNC_STRING char *to;
    int stamps;
};
struct letter *letter_copy(const struct letter *letter);
void letter_free(struct letter *letter);

ASYNC_BEGIN("jobs")
int act(int value, enum deed deed);
/* It logs the value. */
void note(int value);
int add(int first, int second);
int keyed(ASYNC_KEY const char *key, int value, enum deed deed);
int also_keyed(int value, enum deed deed, ASYNC_KEY const char *key);
int numbered(ASYNC_KEY int64_t key, int value, enum deed deed);
int ranked(ASYNC_PRIORITY int priority, int value);
/* It is `unique`. */
int once(int value, enum deed deed);
/* It logs the date, in seconds, and waits until the board is opened. */
void tick(void);

int worker_process(void);
ASYNC_OWN(free) char *own_id(void);
struct sample echo_sample(struct sample sample);
ASYNC_STRING const char *echo_text(const char *text);
ASYNC_COPY(count) const short *echo_array(ASYNC_COPY(count) const short *array, int count);
ASYNC_CLONE(letter_copy, letter_free)
struct letter *echo_letter(ASYNC_CLONE(letter_copy, letter_free) const struct letter *letter);
/* It returns the future of act. */
ASYNC_FUTURE(int) pass_on(int value, enum deed deed);
/* programs/released.h has the next release of these two. */
int price(int count, int each);
int weigh(int grams);

/* Tests give these their bodies, with async_replace. The last is `unique`. */
int step(int depth);
int keyed_step(ASYNC_KEY int key, int depth);
ASYNC_FUTURE(int) leap(int depth);
ASYNC_FUTURE(int) keyed_leap(ASYNC_KEY int key, int depth);
ASYNC_FUTURE(int) step_once(int depth);
ASYNC_END

/* As step, on another durable executor. */
ASYNC_ON("mail") int post(int depth);
/* As step, on ordinary executors. */
ASYNC_ON("plain") int plain_step(int depth);
ASYNC_ON("steal") int steal_step(int depth);

#endif
