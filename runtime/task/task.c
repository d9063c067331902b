#include "task/task.h"

#include "future/node.h"

#include <stdlib.h>

enum {
    LEAST_SWEEP = 1024
};

static void fire_adopter(struct link *link)
{
    struct node *node = link->owner;
    async__adoption_end(node);
    async__node_finish(node, async__outcome_of(link->input));
}

const struct node_kind async__adopter = {.fire = fire_adopter, .needs = NEEDS_ALL};

static void fill_frame(async_future *task, const struct job *job)
{
    void *frame = future_frame(task);
    if (job->callback.function) {
        *callback_before(frame) = job->callback;
        if (job->size <= sizeof(uint64_t))
            memset(frame, 0, job->size ? sizeof(uint64_t) : 0);
        else
            memset(frame, 0, job->size);
    } else {
        frame_copy(frame, job->frame, job->size);
    }
}

async_future *async__task_new(const struct job *job, struct node_layout layout,
                              struct failure **failure)
{
    struct async_function *function = job->function;
    bool lent = job->traits & LENT_ARGUMENTS;
    unsigned carries = lent || job->bare ? 0 : function->bound.carries;
    struct copies copies;
    copies.bytes = 0;
    *failure = carries & CARRIES_COPIES
                   ? async__arguments_measure(function, job->frame, job->fed, &copies)
                   : NULL;
    if (*failure)
        return NULL;

    if (function->result.carry == ASYNC_CARRY_FUTURE && !layout.kind)
        layout = (struct node_layout){sizeof(struct node), 0, &async__adopter};
    /* A body that returns a future needs a link to follow it with. */
    size_t links = layout.links ? layout.links : function->result.carry == ASYNC_CARRY_FUTURE;
    size_t head = layout.kind ? layout.head : sizeof(async_future);
    bool instrumentation = !job->bare && (lent || instruments_enabled());
    bool holds = job->executor && job->executor->made_in_code && !(job->traits & IS_DETACHED);
    struct shape shape = {head + (instrumentation ? sizeof(struct instrumentation) : 0) +
                              (job->callback.function ? sizeof(struct callback) : 0),
                          job->size, job->align, links * sizeof(struct link) + copies.bytes};
    uint64_t state =
        (job->traits & IS_DETACHED ? REFERENCE : 2 * REFERENCE) | (layout.kind ? HAS_LINKS : 0);
    unsigned traits = job->traits | (layout.kind ? IS_NODE : 0) | (holds ? HOLDS_EXECUTOR : 0) |
                      (carries & CARRIES_SHARED ? SHARES_ARGUMENTS : 0);
    async_future *task = future_new(function, shape, state, traits);
    if (!task) {
        *failure = job->bare ? NULL : async__failure(ASYNC_ENOMEM, function->name, NULL);
        return NULL;
    }

    task->executor = holds ? executor_retain(job->executor) : job->executor;
    task->fed = (uint8_t)job->fed;
    fill_frame(task, job);
    char *tail = (char *)future_frame(task) + align_up(job->size, sizeof(void *));
    if (layout.kind) {
        struct node *node = (struct node *)task;
        node->kind = layout.kind;
        node->links = (void *)tail;
        node->count = 0;
    }
    if (carries & CARRIES_COPIES)
        async__arguments_copy(function, future_frame(task), job->fed, &copies,
                              tail + links * sizeof(struct link));
    if (carries & CARRIES_SHARED)
        async__arguments_retain(function, future_frame(task), job->fed);
    if (instrumentation) {
        task->instrumentation_offset = (uint8_t)head;
        async__instrumentation_init(instrumentation_of(task), !lent);
    }
    return task;
}

async_future *async__job_abandon(const struct job *job, struct failure *failure)
{
    async__arguments_release(job->function, job->frame, job->fed, ASYNC_CARRY_OWN);
    return async__future_failed(failure);
}

void async__task_let_go(async_future *task)
{
    if (task->traits & SHARES_ARGUMENTS)
        async__arguments_release(task->function, future_frame(task), task->fed, ASYNC_CARRY_SHARED);
    if (task->instrumentation_offset && !(task->traits & LENT_ARGUMENTS))
        async__instrumentation_release(instrumentation_of(task));
    if (task->traits & IS_NODE)
        async__node_let_go((struct node *)task);
}

void async__task_conclude(async_future *task, outcome result)
{
    if (!(task->traits & IS_DETACHED)) {
        async__settle(task, result);
        return;
    }
    if (result.word && task->traits & IS_TRAMPOLINE)
        failure_read(outcome_failure(result));
    future_free(task);
    if (result.word)
        async__failure_release(outcome_failure(result));
}

void async__task_drop(async_future *task, outcome result)
{
    struct node *node = task->traits & IS_NODE ? (struct node *)task : NULL;
    if (node && node->kind->withdraw)
        node->kind->withdraw(node);
    if (task->fed)
        async__arguments_forgo(node);
    if (!(task->traits & LENT_ARGUMENTS))
        async__arguments_release(task->function, future_frame(task), task->fed, ASYNC_CARRY_OWN);
    async__task_let_go(task);
    async__task_conclude(task, result);
}

void async__adoption_begin(struct node *node, async_future *inner, const struct node_kind *kind)
{
    node->kind = kind;
    node->links[0] = (struct link){.input = inner, .owner = node};
    node->count = 1;
    /* A cancel that comes after this finds the inner future itself. */
    if (atomic_fetch_or(&node->future.state, ADOPTING) & CANCEL_REQUESTED)
        async_future_cancel(inner);
    async__link_follow(&node->links[0]);
}

void async__adoption_end(struct node *node)
{
    future_advance(&node->future, 0, 0, ADOPTING);
}

/* Whoever claims a task in a queue counts it dead, and whoever then takes it out uncounts it. */
bool async__claim_dequeued(async_future *task, uint64_t also)
{
    if (task->traits & IS_DETACHED || LIKELY(future_claim(task, also)))
        return true;
    if (!(task->traits & IS_LOCAL))
        atomic_fetch_sub(&task->executor->dead, 1);
    future_drop_reference(task);
    return false;
}

bool async__claim_in_queue(async_future *task, uint64_t also)
{
    /* Only a cancel may claim what is still WAITING. */
    uint64_t refuse = also ? CLAIMED | WAITING : CLAIMED;
    uint64_t before = future_advance(task, refuse, CLAIMED | also, 0);
    if (before & refuse)
        return false;
    future_retain(task);
    if (task->executor && !(before & WAITING) && !(task->traits & IS_LOCAL)) {
        atomic_fetch_add(&task->executor->dead, 1);
        executor_note_room(task->executor);
    }
    return true;
}

static bool is_dead(const async_future *task)
{
    return atomic_load(&task->state) & CLAIMED;
}

void async__sweep(async_executor *executor)
{
    ptrdiff_t dead = atomic_load(&executor->dead);
    if (dead < LEAST_SWEEP || (size_t)dead <= async__fifo_size(&executor->queue) / 2)
        return;
    size_t count;
    async_future **tasks = async__fifo_sift(&executor->queue, is_dead, &count);
    atomic_fetch_sub(&executor->dead, (ptrdiff_t)count);
    pthread_mutex_lock(&executor->lock);
    async__executor_offer_room(executor, true);
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
    for (size_t i = 0; i < count; i++)
        future_drop_reference(tasks[i]);
    free(tasks);
}

/* Returns whether no body of this future will start. Sets `*next` to an input to cancel in turn. */
static bool cancel_one(async_future *future, async_future **next)
{
    const struct node *node = future->traits & IS_NODE ? (struct node *)future : NULL;
    *next = NULL;
    if (!future_settled(future) && async__claim_in_queue(future, 0)) {
        if (future->executor)
            atomic_fetch_add(&future->executor->cancelled, 1);
        if (node && node->kind->needs == NEEDS_ONE_OR_TIME)
            *next = future_retain(node->links[0].input);
        async__task_drop(
            future, outcome_failed(async__failure_quiet(ASYNC_ECANCELLED, future->function->name)));
        if (future->executor)
            async__sweep(future->executor);
        return true;
    }
    uint64_t state = atomic_fetch_or(&future->state, CANCEL_REQUESTED);
    if (node && async__future_pin(future)) {
        *next = future_retain(node->links[0].input);
        future_unpin(future);
    }
    return !(state & STARTED);
}

bool async_future_cancel(async_future *future)
{
    async_future *next;
    bool never_starts = cancel_one(future, &next);
    while (next) {
        async_future *input = next;
        never_starts &= cancel_one(input, &next);
        future_release(input);
    }
    return never_starts;
}
