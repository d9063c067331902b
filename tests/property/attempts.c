#include "attempts.h"

#include "context.h"
#include "moves.h"
#include "stacks.h"
#include "tuning.h"
#include "world.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

enum {
    SECOND = 1000000000,
    WAKING_TIME = 250000 /* by which the runtime may shorten a gap between two starts */
};

const char *const key_names[KEYS] = {"", "one", "a key that is longer than a word"};

static struct lane {
    atomic_bool busy; /* relaxed, as the ledger's marks are */
    /* Not atomic: only the key orders these. */
    const struct ticket *owner;
    uint64_t latest; /* the highest `before` of the calls that have started */
} lanes[MADE_IN_CODE][KEYS];

static atomic_uint running[SERVED_FUNCTIONS];

int64_t attempts_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

/* NULL for a function that has no key. */
static struct lane *lane_of(unsigned function, unsigned key)
{
    if (function == RANKED_LEFT || function == UNMARKED_RIGHT)
        return NULL;
    return &lanes[function == KEYED_RIGHT ? RIGHT : function == KEYED_STEAL ? STEAL : LEFT][key];
}

static void enter(unsigned function, struct lane *lane)
{
    unsigned others = atomic_fetch_add_explicit(&running[function], 1, memory_order_relaxed);
    EXPECT(!bounds[function].concurrency || others < bounds[function].concurrency);
    EXPECT(!lane || !atomic_exchange_explicit(&lane->busy, true, memory_order_relaxed));
}

static void leave(unsigned function, struct lane *lane)
{
    if (lane)
        atomic_store_explicit(&lane->busy, false, memory_order_relaxed);
    atomic_fetch_sub_explicit(&running[function], 1, memory_order_relaxed);
}

/* No call may have started that was made only after this one had been accepted. */
static void check_turn(struct lane *lane, struct ticket *ticket)
{
    struct service *service = &ticket->service;
    uint64_t after = atomic_load_explicit(&service->after, memory_order_relaxed);
    EXPECT(!after || after > lane->latest);
    EXPECT(service->attempts == 1 || lane->owner == ticket);
    lane->owner = ticket;
    if (lane->latest < service->before)
        lane->latest = service->before;
}

/* It counts from before the batch was made, so no delay on a busy machine can make this fail. */
static void check_rate(struct service *batch, struct bounds most)
{
    int64_t starts = 1 + atomic_fetch_add_explicit(&batch->starts, 1, memory_order_relaxed);
    int64_t time = attempts_clock() - batch->made_at + WAKING_TIME;
    /* A burst that was allowed at half the rate is worth twice as many starts at the full one. */
    int64_t burst = enabled(RESIZES) ? 2 * most.burst + 1 : most.burst;
    EXPECT(!most.rate || starts <= burst + time * most.rate / SECOND);
}

void attempt_begins(struct ticket *ticket)
{
    struct service *service = &ticket->service;
    struct lane *lane = lane_of(service->function, service->key);
    enter(service->function, lane);
    if (!service->attempts)
        body_begins(ticket);
    expect_own_stack();
    EXPECT(marks(ticket, RETAINED) > marks(ticket, RELEASED));
    EXPECT(!service->in_attempt);
    EXPECT(!service->attempts || service->code == EAGAIN || ticket->may_time_out);
    EXPECT(async_attempt() == ++service->attempts);
    EXPECT(service->attempts <= bounds[service->function].retries + 1);
    if (lane)
        check_turn(lane, ticket);
    check_rate(&service->batch->service, bounds[service->function]);
    ticket->returned = true;
    leave(service->function, lane);
}

static int choose_outcome(struct ticket *ticket)
{
    if (one_in(&ticket->dice, 3))
        return EAGAIN;
    /* The ledger cannot follow a failure into a scope, or past an attempt that timed out. */
    if (ticket->service.in_scope || marks(ticket, FAILED) || !one_in(&ticket->dice, 8))
        return 0;
    mark(ticket, FAILED);
    return ticket_code(ticket);
}

struct ticket *attempt_work(struct ticket *ticket)
{
    struct service *service = &ticket->service;
    struct lane *lane = lane_of(service->function, service->key);
    enter(service->function, lane);
    EXPECT(!lane || lane->owner == ticket);
    service->in_attempt = true;
    context_use();
    if (one_in(&ticket->dice, 32))
        sched_yield();
    if (ticket->may_time_out && one_in(&ticket->dice, 16))
        async_sleep(async_micros(200));
    if (!ticket->adopts && !service->in_scope && one_in(&ticket->dice, 2))
        move_in_body(ticket);
    service->code = choose_outcome(ticket);
    if (service->code)
        async_fail(service->code, "as the dice said");
    mark(ticket, MADE);
    service->in_attempt = false;
    leave(service->function, lane);
    return ticket;
}

void attempt_tick(unsigned key)
{
    struct lane *lane = lane_of(TICK_LEFT, key);
    enter(TICK_LEFT, lane);
    lane->owner = NULL;
    if (async_attempt() == 1)
        async_fail(EAGAIN, "as every first attempt does");
    leave(TICK_LEFT, lane);
}
