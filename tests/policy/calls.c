#include "calls.impl.h"

#include "journal.h"

#include <errno.h>
#include <string.h>

struct gate gate = GATE;
struct plan nightly_plan;

int follow(struct plan plan)
{
    if (plan.name)
        journal_note(plan.name);
    if (plan.gated)
        gate_pass(&gate);
    if (plan.sleeps)
        (void)async_sleep(async_seconds(plan.sleeps));
    int result = plan.job ? plan.job() : (int)async_attempt();
    if (plan.failures && async_attempt() <= plan.failures)
        async_fail(plan.code ? plan.code : EIO, "attempt %u failed", async_attempt());
    return result;
}

int plain(struct plan plan)
{
    return follow(plan);
}

int other(struct plan plan)
{
    return follow(plan);
}

void unseen(struct plan plan)
{
    follow(plan);
}

int aside(struct plan plan)
{
    return follow(plan);
}

ASYNC_FUTURE(int) later(char name, future_job *job)
{
    journal_note(name);
    return job();
}

int keyed(int key, struct plan plan)
{
    (void)key;
    return follow(plan);
}

void keyed_unseen(int key, struct plan plan)
{
    (void)key;
    follow(plan);
}

int keyed_wide(int64_t key, struct plan plan)
{
    (void)key;
    return follow(plan);
}

int keyed_narrow(int8_t key, struct plan plan)
{
    (void)key;
    return follow(plan);
}

int keyed_by_text(const char *key, struct plan plan)
{
    (void)key;
    return follow(plan);
}

int keyed_by_address(const void *key, struct plan plan)
{
    (void)key;
    return follow(plan);
}

int keyed_aside(int key, struct plan plan)
{
    (void)key;
    return follow(plan);
}

ASYNC_FUTURE(int) keyed_later(int key, char name, future_job *job)
{
    (void)key;
    return later_direct(name, job);
}

ASYNC_FUTURE(int) keep_key(int key, ASYNC_FUTURE(int) * future)
{
    (void)key;
    return async_retain(*future);
}

int ranked(int priority, struct plan plan)
{
    (void)priority;
    return follow(plan);
}

int ranked_unsigned(uint64_t priority, struct plan plan)
{
    (void)priority;
    return follow(plan);
}

int keyed_ranked(int key, int priority, struct plan plan)
{
    (void)key, (void)priority;
    return follow(plan);
}

static void expect_seven(int value)
{
    if (value != 7)
        async_fail(EINVAL, "the argument holds %d", value);
}

int with_copy(const char *bytes, size_t size, struct plan plan)
{
    int result = follow(plan);
    expect_seven(bytes[size - 1]);
    return result;
}

int with_loan(const int *value, struct plan plan)
{
    int result = follow(plan);
    expect_seven(*value);
    return result;
}

int with_shared(struct counted *value, struct plan plan)
{
    int result = follow(plan);
    expect_seven(counted_value(value));
    return result;
}

int with_owned(struct counted *value, struct plan plan)
{
    int result = with_shared_direct(value, plan);
    counted_release(value);
    return result;
}

struct counted *clone_counted(const struct counted *value)
{
    return counted_new(counted_value(value));
}

int with_clone(struct counted *value, struct plan plan)
{
    return with_shared_direct(value, plan);
}

struct counted *make_counted(struct plan plan)
{
    return counted_new(follow(plan));
}

const char *make_text(const char *text)
{
    return strdup(text);
}

int forker(int depth, struct plan plan)
{
    if (!depth)
        return follow(plan);
    struct forker_frame fork;
    forker_fork(&fork, depth - 1, plan);
    return forker_join(&fork);
}

void nightly(void)
{
    follow(nightly_plan);
}
