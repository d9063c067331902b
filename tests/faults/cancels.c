/* Scopes, cancels, the ends of loans, and futures for I/O. */
#include "trial.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

#define HOUR async_seconds(3600)

enum {
    /* More than the runtime's walks have room for on the stack. */
    MANY = 40
};

static void fails_void(ASYNC_FUTURE(void) future, int expected)
{
    int code = async_take(future, NULL);
    REQUIRE(code == expected || is_shortage(code));
}

struct borrower {
    struct gate started;
    atomic_bool in_body;
};

static void sleep_until_stopped(int *result, void *context)
{
    struct borrower *borrower = context;
    borrower->in_body = true;
    gate_arrive(&borrower->started);
    REQUIRE(async_sleep(HOUR) == ASYNC_ECANCELLED);
    sleep_micros(200); /* so that a handle that does not wait for the body settles first */
    *result = 42;
    borrower->in_body = false;
}

/* Returns once the body is running, or the call has failed. */
static ASYNC_FUTURE(int) start_borrower(struct borrower *borrower)
{
    *borrower = (struct borrower){.started = GATE};
    ASYNC_FUTURE(int) call = async_submit(NULL, int, sleep_until_stopped, borrower);
    AWAIT(gate_arrivals(&borrower->started) || async_is_done(call));
    return call;
}

COLD_SCENARIO(scopes)
{
    async_scope *outer = async_scope_open(HOUR), *inner = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) member = twice_later_async(21);
    ASYNC_FUTURE(void) members[] = {async_ignore(member), async_scope_close(inner)};
    bool succeeded = WORKED(async_take(async_scope_close(outer), NULL));
    /* A scope that cannot keep its deadline cancels its members. */
    for (size_t i = 0; i < COUNT(members); i++) {
        REQUIRE(async_is_done(members[i]));
        fails_void(members[i], succeeded || !async_error_of(members[i]) ? 0 : ASYNC_ECANCELLED);
    }

    async_scope *scope = async_scope_open(async_micros(100));
    async_release(twice_after(HOUR, 1));
    fails_void(async_scope_close(scope), ASYNC_ETIMEOUT);
}

SCENARIO(a_cancel_of_many_members)
{
    struct borrower borrower;
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    async_release(start_borrower(&borrower));
    for (size_t i = 0; i < MANY; i++)
        async_release(consume_after(HOUR, token_new()));
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    async_cancel(closed);
    fails_void(closed, ASYNC_ECANCELLED);
    REQUIRE(!borrower.in_body);
}

SCENARIO(a_cancel_of_a_long_chain)
{
    struct borrower borrower;
    ASYNC_FUTURE(int) last = start_borrower(&borrower);
    inject_pause(true);
    for (size_t i = 0; i < MANY; i++)
        last = twice_then(last);
    inject_pause(false);
    async_cancel(last);
    FAILS_WITH(last, ASYNC_ECANCELLED);
    REQUIRE(!borrower.in_body);
}

/* A timeout or a race that cannot be made has still consumed the only handle. */
SCENARIO(loans_end_before_their_handles)
{
    struct borrower borrower;
    FAILS_WITH(async_timeout(start_borrower(&borrower), async_micros(100)), ASYNC_ETIMEOUT);
    REQUIRE(!borrower.in_body);

    ASYNC_FUTURE(int) inputs[] = {start_borrower(&borrower), async_completed(int, 42)};
    GIVES(async_any(inputs, COUNT(inputs)), 42);
    REQUIRE(!borrower.in_body);

    inputs[0] = start_borrower(&borrower);
    inputs[1] = async_failed(int, EDOM, "on purpose");
    fails_void(async_all_or_fail(inputs, COUNT(inputs)), EDOM);
    REQUIRE(!borrower.in_body);
}

SCENARIO(a_stage_that_cannot_be_made_ends_a_loan)
{
    struct borrower borrower;
    ASYNC_FUTURE(int) stage = twice_then(start_borrower(&borrower));
    async_cancel(stage);
    FAILS_WITH(stage, ASYNC_ECANCELLED);
    REQUIRE(!borrower.in_body);
}

SCENARIO(a_loan_deep_in_a_wide_scope)
{
    struct borrower borrower;
    inject_pause(true);
    async_scope *outer = async_scope_open(ASYNC_FOREVER), *inner = async_scope_open(ASYNC_FOREVER);
    async_release(start_borrower(&borrower));
    async_release(async_scope_close(inner));
    for (size_t i = 0; i < MANY / 2; i++) {
        inner = async_scope_open(ASYNC_FOREVER);
        async_release(twice_after(HOUR, 1));
        async_release(async_scope_close(inner));
    }
    ASYNC_FUTURE(void) inputs[] = {async_scope_close(outer), async_done()};
    inject_pause(false);
    WORKED(async_take(async_any(inputs, COUNT(inputs)), NULL));
    REQUIRE(!borrower.in_body);
}

struct watched {
    struct borrower borrower;
    atomic_int runs;
};

static void count_end(const int *value, const struct async_error *error, void *context)
{
    struct watched *watched = context;
    (void)value, (void)error;
    REQUIRE(!watched->borrower.in_body);
    watched->runs++;
}

SCENARIO(an_observer_always_runs)
{
    struct watched watched = {.runs = 0};
    async_executor *serial = executor_named("serial");
    ASYNC_FUTURE(int)
    observed = async_observe(start_borrower(&watched.borrower), serial, count_end, &watched);
    async_cancel(observed);
    int code = async_take(observed, NULL);
    REQUIRE(code == 0 || code == ASYNC_ECANCELLED || is_shortage(code));
    REQUIRE(watched.runs == 1);
}

static void count_call(void *calls)
{
    ++*(atomic_int *)calls;
}

static void listen_for_stop(int *result, void *started)
{
    atomic_int calls = 0;
    bool listens = WORKED(async_on_cancel(count_call, &calls));
    struct pollfd stop = {async_cancel_fd(), POLLIN, 0};
    REQUIRE(stop.fd >= 0 || (errno == ENOMEM && injected()));
    gate_arrive(started);
    REQUIRE(stop.fd < 0 || poll(&stop, 1, -1) == 1);
    AWAIT(calls == listens);
    async_off_cancel(count_call, &calls);
    *result = 42;
}

SCENARIO(listening_for_a_cancel)
{
    struct gate started = GATE;
    ASYNC_FUTURE(int) call = async_submit(NULL, int, listen_for_stop, &started);
    AWAIT(gate_arrivals(&started) || async_is_done(call));
    async_cancel(call);
    GIVES(call, 42);
}

COLD_SCENARIO(descriptors_and_signals)
{
    int pipe_ends[2];
    REQUIRE(pipe(pipe_ends) == 0);
    ASYNC_FUTURE(void)
    readable = async_readable(pipe_ends[0]), cancelled = async_readable(pipe_ends[0]);
    async_cancel(cancelled);
    fails_void(cancelled, ASYNC_ECANCELLED);
    WORKED(async_take(async_writable(pipe_ends[1]), NULL));
    REQUIRE(write(pipe_ends[1], "x", 1) == 1);
    WORKED(async_take(readable, NULL));
    REQUIRE(close(pipe_ends[0]) == 0 && close(pipe_ends[1]) == 0);
    fails_void(async_readable(-1), EBADF);

    ASYNC_FUTURE(int) caught = async_signal(SIGUSR1);
    REQUIRE(async_is_done(caught) || raise(SIGUSR1) == 0);
    GIVES(caught, SIGUSR1);
}
