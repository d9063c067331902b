#include "time/timeout.h"

#include "executor/cancel.h"
#include "future/node.h"
#include "time/relay.h"
#include "time/timer.h"
#include "wait/wait.h"

struct timeout {
    struct race race;
    struct timer timer; /* has a reference to the race */
    int64_t limit;
    struct captures *captures; /* for its failure; with a reference, or NULL */
    int code;                  /* with which the timer enters the race */
    bool has_fallback;
};

static struct async_function function = {.name = "async_timeout"};

static void withdraw(struct node *node)
{
    async__captures_release(((struct timeout *)node)->captures);
    if (async__timer_disarm(&((struct timeout *)node)->timer))
        future_drop_reference(&node->future);
}

static void finish(struct timeout *timeout)
{
    struct node *node = &timeout->race.node;
    async_future *input = node->links[0].input;
    const char *name = input->function->name;
    /* The input may have settled in time, with its link held up behind a slow stage. */
    if (atomic_load(&timeout->race.winner) != &timeout->timer || future_settled(input)) {
        withdraw(node);
        async__node_finish(node, async__outcome_of(input));
        return;
    }
    /*
     * A call that borrows is cancelled even if it has another holder. That holder can wait for it
     * to end.
     */
    if (future_is_shared(input) && body_of(input->function) && async__task_borrows(input))
        async_future_cancel(input);
    struct failure *failure = NULL;
    if (timeout->code != ASYNC_ETIMEOUT)
        failure = async__failure(timeout->code, name, "cannot time %s: %s", name,
                                 async_strerror(timeout->code));
    else if (!timeout->has_fallback)
        failure = async__failure(ASYNC_ETIMEOUT, name, "%s timed out after %lld ms", name,
                                 (long long)(timeout->limit / MILLISECOND));
    failure_note_origin(failure, origin_of(input));
    async__failure_take_captures(failure, async__captures_retain(timeout->captures));
    async__abandon(&node->future, outcome_failed(failure), CANCEL_ALL);
}

static void fire(struct link *link)
{
    struct timeout *timeout = (struct timeout *)link->owner;
    if (async__race_decide(&timeout->race, link))
        finish(timeout);
}

static void end_timer(struct timer *timer, int code)
{
    struct timeout *timeout = CONTAINER_OF(timer, struct timeout, timer);
    timeout->code = code;
    if (async__race_decide(&timeout->race, timer))
        finish(timeout);
}

static void time_is_up(void *timer)
{
    end_timer(timer, ASYNC_ETIMEOUT);
}

static void on_relay(void *timer)
{
    async__relay_stages_of(time_is_up, timer);
}

static void expire(struct timer *timer)
{
    async__relay(RELAY_TIMEOUTS, on_relay, timer);
}

async_future *async__timeout(async_future *input, int64_t limit, const void *fallback,
                             async__type type)
{
    static const struct node_kind kind = {
        .fire = fire, .withdraw = withdraw, .needs = NEEDS_ONE_OR_TIME};
    static const struct timer_kind timer_kind = {.expire = expire, .revoke = end_timer};
    input = checked_input(input, type.code, function.name);
    if (future_settled(input))
        return input;
    struct shape shape = {sizeof(struct timeout), type.size, type.align, 0, type.code};
    struct captures *captures;
    struct timeout *timeout =
        async__captures_new(&captures)
            ? (struct timeout *)async__node_new(&function, &kind, shape, &input, 1, type.code)
            : NULL;
    if (!timeout) {
        async__captures_release(captures);
        async__end_loan(input);
        return async__future_out_of_memory(function.name);
    }

    struct node *node = &timeout->race.node;
    atomic_init(&timeout->race.winner, NULL);
    timeout->timer = (struct timer){.kind = &timer_kind, .deadline = timeline_after(limit)};
    timeout->limit = limit;
    timeout->captures = captures;
    timeout->has_fallback = fallback != NULL;
    if (fallback)
        memcpy(future_frame(&node->future), fallback, type.size);
    future_retain(&node->future);
    int code = async__timer_arm(&timeout->timer);
    if (code)
        end_timer(&timeout->timer, code);
    async__node_follow(node);
    if (node_arrive_and_claim(node))
        finish(timeout);
    return &node->future;
}

int64_t async__timeout_deadline(async_future *call)
{
    enum {
        FARTHEST = 256
    };
    int64_t deadline = NEVER;
    async_future *future = call->traits & IS_DETACHED ? NULL : future_retain(call);
    for (int i = 0; future; i++) {
        if (future->traits & HAS_POLICY)
            deadline = clock_earlier(deadline, async__governor->deadline(future));
        bool flows =
            i < FARTHEST && (!future_is_shared(future) || (i == 0 && async__task_borrows(future)));
        async_future *next = flows ? async__future_consumer(future) : NULL;
        if (next && next->function == &function)
            deadline = clock_earlier(deadline, ((struct timeout *)next)->timer.deadline);
        future_drop_reference(future);
        future = next;
    }
    return deadline;
}
