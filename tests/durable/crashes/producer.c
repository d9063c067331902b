#include "producer.h"

#include "calls.async.h"
#include "ledger.h"

#include <asyncgen/durable.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KEYS = 24,
    LARGEST_BATCH = 8
};

struct offer {
    char name[32];
    ASYNC_FUTURE(long) future;
};

static int pick(int choices)
{
    static _Thread_local unsigned seed;
    seed = seed ? seed : (unsigned)now_in_ns();
    return rand_r(&seed) % choices;
}

/* Returns the error with which the call was refused, or 0. */
static int note_answer(const char *name, ASYNC_FUTURE(long) future)
{
    const struct async_error *error = async_error_of(future);
    int code = error && error->code != ASYNC_ECRASHED ? error->code : 0;
    const char *event = code == ASYNC_EINDOUBT ? "doubted" : "refused";
    ledger_note(code ? event : "accepted", name, async_id_of(future), code);
    if (code)
        warnx("%s was %s: %s", name, event, async_error_message(future));
    return code;
}

static ASYNC_FUTURE(long) call(const char *function, const char *name, int ms, int delay_ms)
{
    if (delay_ms)
        return plain_after(async_millis(delay_ms), name, 0, 0, ms);
    if (strcmp(function, "plain") == 0)
        return plain_async(name, 0, 0, ms);
    if (strcmp(function, "keyed") == 0)
        return keyed_async(name, 0, 0, ms, 0);
    if (strcmp(function, "hold") == 0)
        return hold_async(name);
    if (strcmp(function, "crash") == 0)
        return crash_async(name, ms);
    if (strcmp(function, "spawn") == 0)
        return spawn_async(name);
    errx(EXIT_FAILURE, "no function is called %s", function);
}

int submit(const char *function, const char *name, int ms, int delay_ms)
{
    ledger_note("offered", name, NULL, delay_ms);
    ASYNC_FUTURE(long) future = call(function, name, ms, delay_ms);
    int code = note_answer(name, future);
    async_release(future);
    return code;
}

static void offer_any(struct offer *offer)
{
    const char *name = offer->name;
    int priority = pick(3), failures = pick(8) ? 0 : 1 + pick(2), ms = pick(3) ? 0 : pick(5);
    int key = pick(KEYS), delay_ms = pick(8) ? 0 : 1 + pick(30);
    (void)snprintf(offer->name, sizeof offer->name, "%d-%lld", gettid(), (long long)now_in_ns());
    ledger_note("offered", name, NULL, delay_ms);
    async_duration delay = async_millis(delay_ms);
    if (pick(2))
        offer->future = delay_ms ? keyed_after(delay, name, priority, failures, ms, key)
                                 : keyed_async(name, priority, failures, ms, key);
    else
        offer->future = delay_ms ? plain_after(delay, name, priority, failures, ms)
                                 : plain_async(name, priority, failures, ms);
}

static void offer_batch(struct offer *offers, int count)
{
    async_batch *batch = async_batch_open();
    for (int i = 0; i < count; i++)
        offer_any(&offers[i]);
    for (int i = 0; i < count; i++)
        ledger_note("batched", offers[i].name, offers[0].name, count);
    int code = async_batch_close(batch);
    const struct async_error *error = async_error_of(offers[0].future);
    if (code != (error ? error->code : 0))
        errx(EXIT_FAILURE, "a batch gave %d, and its first future disagrees", code);
}

/* A future may get its result or none yet. The wait also keeps the backlog short. */
static void read_result(const struct offer *offer)
{
    long worker;
    int code = async_get_timed(offer->future, &worker, async_millis(10));
    if (code != ASYNC_ETIMEOUT)
        ledger_note("read", offer->name, async_id_of(offer->future), code ? code : worker);
}

static volatile sig_atomic_t must_end;

static void note_signal(int number)
{
    must_end = number;
}

int produce(long rounds)
{
    int last_error = 0;
    (void)signal(SIGTERM, note_signal);
    for (long round = 0; round < rounds && !must_end; round++) {
        struct offer offers[LARGEST_BATCH] = {0};
        int count = pick(4) ? 1 : 2 + pick(LARGEST_BATCH - 1), code = 0;
        if (count == 1)
            offer_any(offers);
        else
            offer_batch(offers, count);
        for (int i = 0; i < count; i++)
            code = note_answer(offers[i].name, offers[i].future);
        if (code)
            pause_ms(10);
        else if (pick(2))
            read_result(&offers[count - 1]);
        for (int i = 0; i < count; i++)
            async_release(offers[i].future);
        last_error = code ? code : last_error;
    }
    return last_error;
}
