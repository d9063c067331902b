#include "calls.impl.h"

#include "board.h"
#include "latch.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void hold(void)
{
    AWAIT(board->is_open || async_cancel_requested());
    if (async_cancel_requested()) {
        async_fail(ASYNC_ECANCELLED, "asked to stop");
        board->stopped++;
    }
}

static void count_in(void)
{
    int running = ++board->running, most = board->most_running;
    while (running > most && !atomic_compare_exchange_weak(&board->most_running, &most, running)) {
    }
}

static int perform(int value, enum deed deed)
{
    unsigned attempt = async_attempt();
    count_in();
    board_log(value);
    if (deed == HOLD || (deed == HOLD_ONCE && attempt == 1))
        hold();
    else if (deed == HOLD_DEAF)
        AWAIT(board->is_open);
    else if (deed == YIELD && !board->is_open && async_await_shutdown_request(ASYNC_FOREVER) == 0)
        async_fail(ASYNC_ESHUTDOWN, NULL);
    else if (deed == FAIL || (deed == FAIL_TWICE && attempt <= 2))
        async_fail(EIO, "attempt %u failed", attempt);
    board->running--;
    if (deed == CRASH || (deed == CRASH_ONCE && attempt == 1))
        kill(getpid(), SIGKILL);
    return deed == GIVE_ATTEMPT ? (int)attempt : value;
}

int act(int value, enum deed deed)
{
    return perform(value, deed);
}

void note(int value)
{
    board_log(value);
}

int add(int first, int second)
{
    return first + second;
}

int keyed(const char *key, int value, enum deed deed)
{
    (void)key;
    return perform(value, deed);
}

int also_keyed(int value, enum deed deed, const char *key)
{
    (void)key;
    return perform(value, deed);
}

int numbered(int64_t key, int value, enum deed deed)
{
    (void)key;
    return perform(value, deed);
}

int ranked(int priority, int value)
{
    (void)priority;
    return perform(value, RETURN);
}

int once(int value, enum deed deed)
{
    return perform(value, deed);
}

void tick(void)
{
    perform((int)(async_clock_date().ns / 1000000000 % INT32_MAX), HOLD);
}

int worker_process(void)
{
    return getpid();
}

char *own_id(void)
{
    return strdup(async_call_id());
}

struct sample echo_sample(struct sample sample)
{
    return sample;
}

const char *echo_text(const char *text)
{
    return text;
}

const short *echo_array(const short *array, int count)
{
    (void)count;
    return array;
}

struct letter *letter_copy(const struct letter *letter)
{
    struct letter *copy = malloc(sizeof *copy);
    if (copy)
        *copy = (struct letter){letter->to ? strdup(letter->to) : NULL, letter->stamps};
    return copy;
}

void letter_free(struct letter *letter)
{
    free(letter->to);
    free(letter);
}

struct letter *echo_letter(const struct letter *letter)
{
    return (struct letter *)letter;
}

ASYNC_FUTURE(int) pass_on(int value, enum deed deed)
{
    return act_async(value, deed);
}

int price(int count, int each)
{
    return count * each;
}

int weigh(int grams)
{
    return grams;
}

int step(int depth)
{
    return depth;
}

int keyed_step(int key, int depth)
{
    (void)key;
    return depth;
}

ASYNC_FUTURE(int) leap(int depth)
{
    return async_completed(int, depth);
}

ASYNC_FUTURE(int) keyed_leap(int key, int depth)
{
    (void)key;
    return async_completed(int, depth);
}

ASYNC_FUTURE(int) step_once(int depth)
{
    return async_completed(int, depth);
}

int post(int depth)
{
    return depth;
}

int plain_step(int depth)
{
    return depth;
}

int steal_step(int depth)
{
    return depth;
}
