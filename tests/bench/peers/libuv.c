/* libuv's uv_queue_work. The requests are allocated beforehand, outside the timing. */
#include "../native/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

struct call {
    uv_work_t request;
    long value;
};

static uv_loop_t *loop;
static struct call *calls;

static void note(uv_work_t *request)
{
    tally(((struct call *)request)->value);
}

static void reply(uv_work_t *request)
{
    struct call *call = (struct call *)request;
    call->value = answer(call->value);
}

static void submit(struct call *call, uv_work_cb body, long value)
{
    call->value = value;
    expect("uv_queue_work's error", uv_queue_work(loop, &call->request, body, NULL), 0);
}

static void start(const struct options *options)
{
    char workers[32];
    snprintf(workers, sizeof workers, "%ld", options->workers);
    setenv("UV_THREADPOOL_SIZE", workers, 1);
    loop = uv_default_loop();
    calls = allocate(options->size + BUSY_SPELL_CALLS, sizeof *calls);
}

static void fire(long first, long count)
{
    for (long i = first; i < first + count; i++)
        submit(&calls[i], note, i);
}

/* A request is libuv's until the loop has seen it finish. */
static void reap(void)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

static long roundtrip(long value)
{
    submit(calls, reply, value);
    reap();
    return calls->value;
}

static long fanout(long count)
{
    for (long i = 0; i < count; i++)
        submit(&calls[i], reply, i);
    reap();
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += calls[i].value;
    return sum;
}

const struct peer peer = {
    .start = start, .fire = fire, .reap = reap, .roundtrip = roundtrip, .fanout = fanout};
