/* A ticket in a thread's hands, or on the table, stands for one reference to its `future`. */
#include "moves.h"

#include "calls.async.h"
#include "world.h"

#include <stdlib.h>
#include <string.h>

enum {
    TABLE = 16,
    MAX_DEPTH = 3,
    MAX_INPUTS = 4,
    MAX_CHAIN = 6,
    MAX_BURST = 2000 /* past a segment of the queue */
};

static _Atomic(struct ticket *) table[TABLE];

struct hand {
    struct dice *dice;
    unsigned depth; /* 0 outside a body */
};

static bool now_and_then(struct hand hand, enum feature feature, unsigned chances)
{
    return enabled(feature) && one_in(hand.dice, chances);
}

static struct ticket *issue(struct hand hand, enum sort sort)
{
    return ticket_new(sort, hand.dice, hand.depth);
}

static struct ticket *holding(struct hand hand, ticket_future future)
{
    struct ticket *ticket = issue(hand, OTHER);
    ticket->future = future;
    return ticket;
}

static async_duration moment(struct hand hand)
{
    return async_micros(below(hand.dice, 200));
}

static struct ticket *submit(struct hand hand)
{
    unsigned choice = below(hand.dice, 8);
    struct ticket *ticket = issue(hand, choice < 2 ? CALLBACK : CALL);
    async_duration delay = now_and_then(hand, TIMERS, 16) ? moment(hand) : async_micros(0);
    char label[] = LABEL;
    ticket->adopts = choice == 3;
    if (choice < 2)
        ticket->future =
            async_submit_after(world.executors[choice ? MADE_IN_CODE : below(hand.dice, EXECUTORS)],
                               delay, struct ticket *, call_back, ticket);
    else if (choice == 2)
        ticket->future = carry_left_async(label, ticket, ticket);
    else if (choice == 3)
        ticket->future = adopt_right_async(ticket);
    else if (choice == 4)
        ticket->future = call_steal_async(ticket);
    else if (choice == 5)
        ticket->future = delay.ns ? call_right_after(delay, ticket) : call_right_async(ticket);
    else
        ticket->future = delay.ns ? call_left_after(delay, ticket) : call_left_async(ticket);
    explicit_bzero(label, sizeof label);
    return ticket;
}

static void fire(struct hand hand)
{
    (one_in(hand.dice, 2) ? fire_left : fire_right)(issue(hand, CALL));
}

static void complete(struct ticket *ticket, ticket_future promise)
{
    mark(ticket, MADE);
    ticket->returned = true;
    async_complete_owned(promise, ticket, ticket_destroy);
}

/* Somebody else's future, or else a new one. */
static struct ticket *obtain(struct hand hand)
{
    struct ticket *ticket =
        hand.depth ? NULL : atomic_exchange(&table[below(hand.dice, TABLE)], NULL);
    return ticket ? ticket : submit(hand);
}

static void watch(void *result, struct ticket *const *value, const struct async_error *error,
                  void *ticket)
{
    (void)result;
    EXPECT(!value != !error);
    ticket_settled(ticket, error ? error->code : 0);
    mark(ticket, SETTLED);
}

/* Returns false if the wait gave up first. */
static bool await(struct ticket *ticket, async_duration limit)
{
    int code = async_get_timed(ticket->future, NULL, limit);
    if (!async_is_done(ticket->future)) {
        EXPECT(code == ASYNC_EDEADLOCK || (code == ASYNC_ETIMEOUT && limit.ns != INT64_MAX));
        return false;
    }
    int outcome = async_get(ticket->future, NULL);
    EXPECT(code == outcome || code == ASYNC_ETIMEOUT || code == ASYNC_EDEADLOCK);
    ticket_settled(ticket, outcome);
    return true;
}

static void take(struct ticket *ticket)
{
    struct ticket *result;
    if (!await(ticket, ASYNC_FOREVER)) {
        EXPECT(async_current_executor() || ticket->depth);
        async_release(ticket->future);
    } else if (async_take(ticket->future, &result) == 0) {
        EXPECT(result == ticket || ticket->sort == OTHER || ticket->adopts);
        EXPECT(result->returned);
        ticket_destroy(result);
    }
}

static void cancel(struct ticket *ticket)
{
    if (async_cancel(ticket->future))
        mark(ticket, NEVER);
}

static void dispose(struct hand hand, struct ticket *ticket)
{
    if (now_and_then(hand, CANCELS, 4))
        cancel(ticket);
    if (now_and_then(hand, TIMEOUTS, 16))
        await(ticket, moment(hand));
    unsigned choice = below(hand.dice, 3);
    if (choice == 0) {
        take(ticket);
    } else if (choice == 1) {
        async_release(ticket->future);
    } else {
        mark(ticket, WATCHED);
        async_release(async_handle(ticket->future, NULL, void, watch, ticket));
    }
}

static void put_down(struct hand hand, struct ticket *ticket)
{
    if (!hand.depth)
        ticket = atomic_exchange(&table[below(hand.dice, TABLE)], ticket);
    if (ticket)
        dispose(hand, ticket);
}

static void stage_back(struct ticket **result, struct ticket *const *input, void *ticket)
{
    EXPECT((*input)->returned);
    call_back(result, ticket);
}

static struct ticket *add_stage(struct hand hand, ticket_future input)
{
    unsigned choice = below(hand.dice, 4);
    struct ticket *ticket = issue(hand, choice ? STAGE : CALLBACK);
    if (choice == 0) {
        /* Inline, it runs on top of whoever settles the input, so it must not wait. */
        unsigned where = below(hand.dice, EXECUTORS + 1);
        ticket->depth = where == EXECUTORS ? MAX_DEPTH : ticket->depth;
        ticket->future = async_then(input, where < EXECUTORS ? world.executors[where] : NULL,
                                    struct ticket *, stage_back, ticket);
    } else if (choice == 1) {
        ticket->future = stage_left_then(input, ticket);
    } else if (choice == 2) {
        ticket->future = stage_steal_then(input, ticket);
    } else {
        ticket_future second = obtain(hand)->future;
        ticket->future = both_right_then_both(input, second, ticket);
    }
    return ticket;
}

static void count_link(int *result, const int *before, void *link)
{
    struct ticket *ticket = link;
    mark(ticket, RAN);
    ticket->returned = true;
    *result = *before + 1;
}

static void begin_chain(int *result, struct ticket *const *input, void *ticket)
{
    EXPECT((*input)->returned);
    count_link(result, &(int){0}, ticket);
}

/* Inline stages of plain values, which hand over to each other unless one is held or cancelled. */
static void make_chain(struct hand hand)
{
    ticket_future input = obtain(hand)->future;
    ASYNC_FUTURE(int) last = async_then(input, NULL, int, begin_chain, issue(hand, CALLBACK));
    ASYNC_FUTURE(int) held = NULL;
    int length = 1 + (int)below(hand.dice, MAX_CHAIN), place = 1 + (int)below(hand.dice, MAX_CHAIN);
    for (int made = 1; made < length; made++) {
        if (made == place)
            held = async_retain(last);
        last = async_then(last, NULL, int, count_link, issue(hand, CALLBACK));
    }
    if (now_and_then(hand, CANCELS, 4))
        async_cancel(held ? held : last);
    if (held && one_in(hand.dice, 2)) {
        async_release(held);
        held = NULL;
    }
    int value, code = async_take(last, &value);
    ledger_read(code);
    EXPECT(code || value == length);
    if (held) {
        ledger_read(code = async_take(held, &value));
        EXPECT(code || value == place);
    }
}

static void take_gathered(struct hand hand, ASYNC_FUTURE(struct ticket **) gathered, size_t count)
{
    struct ticket **results;
    if (now_and_then(hand, CANCELS, 4))
        async_cancel(gathered);
    if (one_in(hand.dice, 2)) {
        async_release(gathered);
        return;
    }
    int code = async_take(gathered, &results);
    ledger_read(code);
    for (size_t i = 0; i < count && !code; i++)
        ticket_destroy(results[i]);
    if (!code)
        free(results);
}

static void combine(struct hand hand)
{
    ticket_future inputs[MAX_INPUTS];
    size_t count = 1 + below(hand.dice, MAX_INPUTS);
    for (size_t i = 0; i < count; i++)
        inputs[i] = obtain(hand)->future;
    unsigned choice = below(hand.dice, 5);
    if (choice == 0) {
        put_down(hand, holding(hand, async_any(inputs, count)));
    } else if (choice == 1) {
        put_down(hand, holding(hand, async_first_success(inputs, count)));
    } else if (choice == 2) {
        ledger_read(async_take(async_all(inputs, count), NULL));
    } else if (choice == 3) {
        take_gathered(hand, async_gather(inputs, count), count);
    } else {
        async_as_completed(inputs, count);
        for (size_t i = 0; i < count; i++)
            put_down(hand, holding(hand, inputs[i]));
    }
}

/* Others may stage on it or cancel it while this thread settles or abandons it. */
static void make_promise(struct hand hand)
{
    ticket_future promise = async_promise(struct ticket *);
    bool abandons = one_in(hand.dice, 4);
    struct ticket *shown =
        abandons ? holding(hand, async_any(&(ticket_future){async_retain(promise)}, 1))
                 : holding(hand, async_retain(promise));
    struct ticket *displaced = atomic_exchange(&table[below(hand.dice, TABLE)], shown);
    if (!abandons)
        complete(issue(hand, OTHER), promise);
    async_release(promise);
    if (displaced)
        dispose(hand, displaced);
}

static void fork_tree(struct hand hand)
{
    struct ticket *root = issue(hand, CALL);
    ledger_read(async_take(split_async(root, below(hand.dice, 7)), NULL));
}

struct runs {
    atomic_bool in_progress;
    unsigned count; /* not atomic: runs are ordered, and precede the settling */
};

static void run_again(void *context)
{
    struct runs *runs = context;
    EXPECT(!atomic_exchange_explicit(&runs->in_progress, true, memory_order_relaxed));
    runs->count++;
    atomic_store_explicit(&runs->in_progress, false, memory_order_relaxed);
}

static void repeat(struct hand hand)
{
    struct runs runs = {0};
    async_schedule schedule = {moment(hand), async_micros(20), one_in(hand.dice, 2)};
    ASYNC_FUTURE(void)
    repeated =
        async_repeat(world.executors[below(hand.dice, EXECUTORS)], schedule, run_again, &runs);
    async_get_timed(repeated, NULL, moment(hand));
    async_cancel(repeated);
    int code = async_take(repeated, NULL);
    EXPECT(code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN);
    EXPECT(!runs.in_progress);
    runs.count = 0; /* races with any run that outlasts the future */
}

static void shut_down(struct hand hand)
{
    async_executor *executor = world.executors[below(hand.dice, EXECUTORS)];
    unsigned choice = below(hand.dice, 8);
    if (choice == 0)
        async_executor_stop(executor);
    else if (choice == 1)
        async_executor_shutdown(executor);
    else
        EXPECT(async_shutdown() == 0);
}

static void inspect(struct hand hand)
{
    FILE *sink = fopen("/dev/null", "we");
    EXPECT(sink && async_dump(sink) == 0 && async_write_metrics(sink) == 0 && fclose(sink) == 0);
    async_executor_await_idle(world.executors[below(hand.dice, EXECUTORS)], moment(hand));
}

/* Cancelling most of a long queue has it compacted. */
static void burst(struct hand hand)
{
    struct ticket *calls[MAX_BURST];
    size_t count = 0;
    bool cancels = now_and_then(hand, CANCELS, 2);
    for (unsigned left = below(hand.dice, MAX_BURST); left && ledger_has_room(); left--) {
        if (cancels) {
            calls[count] = issue(hand, CALL);
            calls[count]->future = call_left_async(calls[count]);
            count++;
        } else {
            fire(hand);
        }
    }
    while (count--) {
        if (!one_in(hand.dice, 16))
            cancel(calls[count]);
        async_release(calls[count]->future);
    }
}

static void make_call(struct hand hand)
{
    if (one_in(hand.dice, 4)) {
        fire(hand);
    } else if (now_and_then(hand, COMBINATORS, 8)) {
        combine(hand);
    } else if (now_and_then(hand, STAGES, 12)) {
        make_chain(hand);
    } else if (now_and_then(hand, STAGES, 3)) {
        struct ticket *input = obtain(hand);
        bool shared = one_in(hand.dice, 8);
        if (shared)
            put_down(hand, add_stage(hand, async_retain(input->future)));
        put_down(hand, add_stage(hand, input->future));
    } else if (now_and_then(hand, TIMEOUTS, 8)) {
        put_down(hand, holding(hand, async_timeout(obtain(hand)->future, moment(hand))));
    } else {
        put_down(hand, submit(hand));
    }
}

void move(struct dice *dice)
{
    struct hand hand = {dice, 0};
    if (now_and_then(hand, BURSTS, 100))
        burst(hand);
    else if (now_and_then(hand, RESIZES, 100))
        world_resize(dice);
    else if (now_and_then(hand, SHUTDOWNS, 400))
        shut_down(hand);
    else if (now_and_then(hand, INSPECTION, 300))
        inspect(hand);
    else if (now_and_then(hand, REPEATS, 200))
        repeat(hand);
    else if (now_and_then(hand, FORKS, 30))
        fork_tree(hand);
    else if (now_and_then(hand, PROMISES, 10))
        make_promise(hand);
    else
        make_call(hand);
}

void move_in_body(struct ticket *ticket)
{
    struct hand hand = {&ticket->dice, ticket->depth + 1};
    if (hand.depth <= MAX_DEPTH && now_and_then(hand, NESTING, 5) && ledger_has_room())
        make_call(hand);
}

void clear_table(void)
{
    for (size_t i = 0; i < TABLE; i++) {
        struct ticket *ticket = atomic_exchange(&table[i], NULL);
        if (!ticket)
            continue;
        EXPECT(async_is_done(ticket->future));
        take(ticket);
    }
}
