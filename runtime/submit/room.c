#include "submit/room.h"

#include "executor/stop.h"
#include "wait/block.h"
#include "wait/lend.h"

/* How long a body that lends its place stays out of the line, so that its borrower runs a batch. */
#define LENDING_TIME MILLISECOND
enum {
    /* How long a caller leaves a full queue alone, in ns: about the least time to empty it. */
    PAUSE_PER_PLACE = 40,
    LONGEST_PAUSE = 20000,
    /* Overdrafts are in bytes, and a call counts for at least LEAST_DRAW. */
    LEAST_DRAW = 4096,
    LEAST_OVERDRAFT = 16 * LEAST_DRAW,
    MOST_OVERDRAFT = 256 * LEAST_DRAW,
    CYCLE_OVERDRAFT = 4096 * LEAST_DRAW,
    DEEPEST_LOAN = 32
};

/*
 * After this thread has found that another executor is waiting for it in turn, it may queue this
 * much there before it checks again. Two pools that feed each other would otherwise crawl.
 */
static THREAD_LOCAL struct {
    const async_executor *executor; /* only compared */
    size_t left;
} cycle;

static bool is_own_pool(const async_executor *executor)
{
    return async__self.thread && async__self.thread->executor == executor;
}

/*
 * Whether no other thread could make room. A thread that has opened a loop but never run it may be
 * leaving that to another thread, so for a plain call it does not count as the loop's thread.
 */
static bool is_only_thread(const struct admission *admission)
{
    async_executor *executor = admission->executor;
    bool certain = true;
    return is_own_pool(executor)
               ? LOAD_RELAXED(&executor->places) == 1
               : async__executor_runs_here(executor, &certain) && (certain || admission->for_later);
}

/*
 * Once queue-memory is used up, a body waits for each call that it makes to start. The work then
 * goes depth first, and the queue stops growing. That takes a thread for each level, so the rule no
 * longer applies below DEEPEST_LOAN levels.
 */
static bool must_save_memory(struct queue *queue)
{
    const struct lending *lending = async__self.thread->lending;
    return async__queue_bytes(queue) > LOAD_RELAXED(&queue->memory_limit) &&
           !(lending->lender && lending->depth >= DEEPEST_LOAN);
}

bool async__may_overdraw(const struct admission *admission)
{
    async_executor *executor = admission->executor;
    size_t size = task_size(admission->task), draw = size > LEAST_DRAW ? size : LEAST_DRAW;
    struct call *call = async__self.call;
    if (is_only_thread(admission))
        return true;
    if (is_own_pool(executor) && call && call->overdrawn < MOST_OVERDRAFT &&
        (call->overdrawn < LEAST_OVERDRAFT ||
         call->overdrawn / LEAST_DRAW < LOAD_RELAXED(&executor->queue.capacity)) &&
        !must_save_memory(&executor->queue)) {
        call->overdrawn += (unsigned)(draw < MOST_OVERDRAFT ? draw : MOST_OVERDRAFT);
        return true;
    }
    if (cycle.executor != executor || cycle.left < draw)
        return false;
    cycle.left -= draw;
    return true;
}

static void renew_overdraft(const async_executor *executor)
{
    if (!is_own_pool(executor)) {
        cycle.executor = executor;
        cycle.left = CYCLE_OVERDRAFT;
    } else if (async__self.call) {
        async__self.call->overdrawn = 0;
    }
}

static int spin_for_room(const struct admission *admission, int64_t limit)
{
    struct queue *queue = &admission->executor->queue;
    /*
     * Pause first. Retrying as each place becomes free would keep moving the head's cache line away
     * from the workers.
     */
    size_t capacity = LOAD_RELAXED(&queue->capacity);
    int64_t pause = capacity < LONGEST_PAUSE / PAUSE_PER_PLACE ? (int64_t)capacity * PAUSE_PER_PLACE
                                                               : LONGEST_PAUSE;
    async__linger(clock_after(clock_earlier(limit, pause)));
    int answer = ASYNC_EREJECTED;
    for (struct spin spin = {0}; answer == ASYNC_EREJECTED && async__spin(&spin);)
        answer = admission->attempt(admission, false);
    return answer;
}

static struct scope *scope_that_cancels(async_future *task)
{
    return task->traits & IS_FORK ? NULL : scope_of(task);
}

/* Blocks once, at most `until`, and tries again. */
static int block_for_room(const struct admission *admission, const char *function, int64_t start,
                          int64_t until, bool in_line)
{
    async_executor *executor = admission->executor;
    struct queue *queue = &executor->queue;
    struct waiter waiter = {.room = executor,
                            .submitting = function,
                            .start = start,
                            .deadline = NEVER,
                            .time_makes_room = admission->for_later &&
                                               atomic_load(&queue->delayed) &&
                                               async__queue_lacks_memory(queue, true)};
    struct room_request request = {.event = &waiter.sleeper.event,
                                   .for_later = admission->for_later};
    uint8_t generation = async__generation;
    if (in_line)
        async__queue_join_line(queue, &request);
    int answer = scope_is_cancelled(scope_that_cancels(admission->task))
                     ? ASYNC_ECANCELLED
                     : admission->attempt(admission, false);
    enum wait_end end = answer == ASYNC_EREJECTED ? async__block(&waiter, until) : WAIT_GOES_ON;
    bool woken = in_line && !forked_since(generation) && !async__queue_leave_line(queue, &request);
    if (end == WAIT_OVERFLOWS)
        renew_overdraft(executor);
    if (answer == ASYNC_EREJECTED)
        answer = admission->attempt(admission, end == WAIT_OVERFLOWS);
    /* There may be room for the next in line too, or this one may not have used it. */
    if (woken && answer != ASYNC_EREJECTED)
        queue_note_room(queue);
    /*
     * The call was queued past queue-memory. This body may never wait again, so it lends its place
     * to the call now.
     */
    if (end == WAIT_OVERFLOWS && !answer && is_own_pool(executor) && must_save_memory(queue))
        async__block(
            &(struct waiter){
                .room = executor, .submitting = function, .start = clock_now(), .deadline = NEVER},
            0);
    return answer;
}

static void wake_submitter(void *queue)
{
    async__queue_wake_line(queue, true);
}

int async__wait_for_room(const struct admission *admission, int64_t limit)
{
    if (async__may_overdraw(admission))
        return admission->attempt(admission, true);
    const char *function = admission->task->function->name;
    int64_t start = clock_now(), deadline = clock_add(start, limit);
    int answer = spin_for_room(admission, limit);
    if (answer == ASYNC_EREJECTED)
        prepare_to_wait();
    if (answer == ASYNC_EREJECTED && is_own_pool(admission->executor))
        answer = block_for_room(admission, function, start,
                                clock_earlier(deadline, clock_after(LENDING_TIME)), false);
    struct stop_hook hook = {
        .scope = answer == ASYNC_EREJECTED ? scope_that_cancels(admission->task) : NULL,
        .callback = wake_submitter,
        .context = &admission->executor->queue};
    if (hook.scope)
        async__hook_add(&hook, NULL);
    for (bool in_time = true; answer == ASYNC_EREJECTED && in_time;
         in_time = clock_now() < deadline)
        answer = block_for_room(admission, function, start, deadline, true);
    if (hook.scope)
        async__hook_remove(&hook);
    return answer;
}
