/* Calls, stages, combinators and timers. */
#include "trial.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *long_text(size_t length)
{
    static char text[20000];
    memset(text, 'x', length);
    text[length] = '\0';
    return text;
}

SCENARIO(calls_with_copies)
{
    GIVES(twice_async(21), 42);
    GIVES(twice_later_async(21), 42);
    for (size_t length = 100; length < 20000; length *= 5) {
        size_t measured;
        if (WORKED(async_take(measure_async(long_text(length)), &measured)))
            REQUIRE(measured == length);
    }
    const char *echoed;
    if (WORKED(async_take(echo_async("hello"), &echoed))) {
        REQUIRE(strcmp(echoed, "hello") == 0);
        free((char *)echoed);
    }
    const struct aligned one = {7}, *copy;
    if (WORKED(async_take(echo_aligned_async(&one), &copy))) {
        REQUIRE(copy->value == 7);
        free((void *)copy);
    }
    WORKED(async_take(async_completed(struct aligned, one), NULL));
    FAILS_WITH(fail_with_async(EDOM, long_text(1000)), EDOM);
}

static void make_owned(struct token **result, void *unused)
{
    (void)unused;
    *result = token_new();
    async_own_result(token_release);
}

COLD_SCENARIO(owned_and_shared_values)
{
    GIVES(consume_async(token_new()), 1);
    GIVES(consume_then(make_async()), 1);
    GIVES(consume_then(async_submit(NULL, struct token *, make_owned, NULL)), 1);
    GIVES(consume_then_run(twice_async(1), token_new()), 1);
    GIVES(consume_after(async_micros(1), token_new()), 1);
    async_release(make_async());
    struct token *token = token_new();
    GIVES(share_async(token), 1);
    token_release(token);

    ASYNC_FUTURE(struct token *) promise = async_promise(struct token *);
    ASYNC_FUTURE(int) consumed = consume_then(async_retain(promise));
    async_complete_owned(promise, token_new(), token_release);
    async_release(promise);
    GIVES(consumed, 1);

    ASYNC_FUTURE(struct token *) made[] = {make_async(), make_async()};
    async_release(async_gather(made, COUNT(made)));
}

static ASYNC_FUTURE(int) double_it(const int *value, void *unused)
{
    (void)unused;
    return twice_async(*value);
}

static void recover_from_edom(int *result, const struct async_error *error, void *unused)
{
    (void)unused;
    if (error->code != EDOM)
        async_fail(error->code, "%s", error->message);
    *result = 5;
}

SCENARIO(stages_and_promises)
{
    GIVES(add_then_both(twice_async(1), twice_then(async_completed(int, 2))), 6);
    GIVES(async_then(twice_async(1), NULL, int, add_one, NULL), 3);
    GIVES(async_compose(twice_async(1), executor_named("serial"), int, double_it, NULL), 4);
    GIVES(async_recover(async_failed(int, EDOM, "on purpose"), NULL, recover_from_edom, NULL), 5);

    ASYNC_FUTURE(int) promise = async_promise(int), cancelled = twice_then(async_retain(promise));
    ASYNC_FUTURE(int) abandoned = twice_then(async_retain(promise));
    async_cancel(cancelled);
    async_release(promise);
    FAILS_WITH(cancelled, ASYNC_ECANCELLED);
    FAILS_WITH(abandoned, ASYNC_EABANDONED);
}

static void wait_for_sibling(int *result, const int *value, void *sibling)
{
    (void)value;
    ASYNC_FUTURE(int) *future = sibling;
    GIVES(async_retain(*future), 3);
    *result = 1;
}

/* The thread that waits is the one that has yet to fire what it waits for. */
SCENARIO(a_stage_waits_for_a_later_stage)
{
    ASYNC_FUTURE(int) promise = async_promise(int), sibling;
    ASYNC_FUTURE(int)
    waiter = async_then(async_retain(promise), NULL, int, wait_for_sibling, &sibling);
    sibling = async_then(async_retain(promise), NULL, int, add_one, NULL);
    sibling = async_then(sibling, NULL, int, add_one, NULL);
    async_complete(promise, 1);
    GIVES(waiter, 1);
    GIVES(sibling, 3);
    GIVES(promise, 1);
}

enum {
    INPUTS = 3
};

static void submit_inputs(ASYNC_FUTURE(int) inputs[INPUTS])
{
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = twice_async(21);
}

SCENARIO(combinators)
{
    ASYNC_FUTURE(int) inputs[INPUTS];
    submit_inputs(inputs);
    WORKED(async_take(async_all(inputs, INPUTS), NULL));
    submit_inputs(inputs);
    GIVES(async_any(inputs, INPUTS), 42);
    submit_inputs(inputs);
    GIVES(async_first_success(inputs, INPUTS), 42);
    submit_inputs(inputs);
    async_as_completed(inputs, INPUTS);
    for (size_t i = 0; i < INPUTS; i++)
        GIVES(inputs[i], 42);

    int *gathered, results[INPUTS];
    submit_inputs(inputs);
    if (WORKED(async_take(async_gather(inputs, INPUTS), &gathered))) {
        REQUIRE(gathered[0] == 42 && gathered[INPUTS - 1] == 42);
        free(gathered);
    }
    void *contexts[INPUTS] = {0};
    if (WORKED(async_invoke_all(NULL, int, give_answer, contexts, INPUTS, results)))
        REQUIRE(results[0] == 42 && results[INPUTS - 1] == 42);
    if (WORKED(async_invoke_any(NULL, int, give_answer, contexts, INPUTS, results)))
        REQUIRE(results[0] == 42);
}

static void count_run(void *runs)
{
    gate_arrive(runs);
}

COLD_SCENARIO(timers)
{
    GIVES(twice_after(async_micros(100), 21), 42);
    GIVES(async_timeout(twice_async(21), async_seconds(3600)), 42);
    FAILS_WITH(async_timeout(async_promise(int), async_micros(100)), ASYNC_ETIMEOUT);
    GIVES(async_timeout_or(async_promise(int), async_micros(100), 9), 9);

    /* A run that fails for want of something is reported, and the next may fare no better. */
    struct gate runs = GATE;
    size_t unread = unread_failures();
    async_schedule schedule = async_fixed_delay(async_micros(0), async_micros(100));
    ASYNC_FUTURE(void) repeated = async_repeat(NULL, schedule, count_run, &runs);
    AWAIT(gate_arrivals(&runs) >= 3 || async_is_done(repeated) || unread_failures() > unread);
    async_cancel(repeated);
    int code = async_take(repeated, NULL);
    REQUIRE(code == ASYNC_ECANCELLED || is_shortage(code));
}

/* The heap of timers grows and shrinks, and more fail than the reserve has room to describe. */
SCENARIO(many_timers)
{
    ASYNC_FUTURE(int) distant[70];
    for (size_t i = 0; i < COUNT(distant); i++)
        distant[i] = twice_after(async_seconds(3600), 1);
    for (size_t i = 0; i < COUNT(distant); i++)
        async_cancel(distant[i]);
    for (size_t i = 0; i < COUNT(distant); i++)
        FAILS_WITH(distant[i], ASYNC_ECANCELLED);
}
