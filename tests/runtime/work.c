#include "work.impl.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct gate gate = GATE;
static atomic_long tick_count;
static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static char journal[4096];

long ticks(void)
{
    return tick_count;
}

const char *notes(void)
{
    static _Thread_local char copy[sizeof journal];
    pthread_mutex_lock(&journal_lock);
    memcpy(copy, journal, sizeof copy);
    pthread_mutex_unlock(&journal_lock);
    return copy;
}

void work_reset(void)
{
    gate = (struct gate)GATE;
    tick_count = 0;
    memset(journal, 0, sizeof journal);
}

int twice(int value)
{
    return 2 * value;
}

int subtract(int from, int amount)
{
    return from - amount;
}

struct place where(void)
{
    struct place place = {.thread_id = gettid()};
    async_executor *executor = async_current_executor();
    (void)snprintf(place.thread, sizeof place.thread, "%s", async_thread_name());
    (void)snprintf(place.executor, sizeof place.executor, "%s",
                   executor ? async_executor_name(executor) : "");
    return place;
}

struct place where_mail(void)
{
    return where_direct();
}

void tick(void)
{
    tick_count++;
}

void note_text(const char *text)
{
    pthread_mutex_lock(&journal_lock);
    size_t used = strlen(journal);
    (void)snprintf(journal + used, sizeof journal - used, "%s", text ? text : "(null)");
    pthread_mutex_unlock(&journal_lock);
}

void note(char letter)
{
    note_text_direct((char[]){letter, '\0'});
}

int hold(int value)
{
    gate_pass(&gate);
    return value;
}

int await_cancel(int value)
{
    gate_arrive(&gate);
    AWAIT(async_cancel_requested());
    return value;
}

void pass_mutex(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
}

int fail_with(int code, const char *message)
{
    async_fail(code, "%s", message);
    return -1;
}

void fail_unseen(int code)
{
    async_fail(code, "nobody is looking");
}

int sum(const int *values, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

ASYNC_FUTURE(int) twice_later(int value)
{
    return twice_async(value);
}

ASYNC_FUTURE(int) fail_later(int code)
{
    return fail_with_async(code, "later");
}

ASYNC_FUTURE(int) await_cancel_later(int value)
{
    return await_cancel_async(value);
}

int run(job *body, void *context)
{
    return body(context);
}

void run_void(job *body, void *context)
{
    (void)body(context);
}

ASYNC_FUTURE(int) run_later(future_job *body, void *context)
{
    return body(context);
}

int on_front(job *body, void *context)
{
    return body(context);
}

int on_back(job *body, void *context)
{
    return body(context);
}

int on_outside(job *body, void *context)
{
    return body(context);
}

struct counted *make(int value)
{
    return counted_new(value);
}

struct counted *make_held(int value)
{
    return counted_new(hold_direct(value));
}

struct counted *make_and_fail(int code)
{
    async_fail(code, "made in vain");
    return counted_new(0);
}

struct counted *make_shared(int value)
{
    return counted_new(value);
}

struct counted *lend(struct counted *counted)
{
    return counted;
}

int consume(struct counted *counted)
{
    int value = counted_value(counted);
    counted_release(counted);
    tick_direct();
    return value;
}

int peek(const struct counted *counted)
{
    return counted_value(counted);
}

int share(struct counted *counted)
{
    return counted_value(counted);
}

void say_last_words(struct last_words *words)
{
    words->body(words->context);
}

int ignore_words(struct last_words *words)
{
    return words != NULL;
}

int sum_from(int first, const int *values, int count)
{
    return first + sum_direct(values, count);
}

void store(const int *values, int count)
{
    (void)sum_direct(values, count);
}

int take_argument(ASYNC_FUTURE(int) future)
{
    gate_arrive(&gate);
    int value = 0, error = async_take(future, &value);
    return error ? error : value;
}
