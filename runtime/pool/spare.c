/* The life of a spare thread. After a loan it stays parked for a while, in case of another. */
#include "pool/life.h"

#define LONGEST_STAY SECOND

/* Needs the lock. */
static void retire(struct worker *spare)
{
    async__threads_stop_serving(&spare->pool->executor.threads, &spare->thread);
}

/* True once a waiter has reserved it again. False if it has retired instead. */
static bool park(struct worker *spare)
{
    struct pool *pool = spare->pool;
    async_executor *executor = &pool->executor;
    struct event *event = &spare->lending.event;
    async__event_clear(event, LOAN_GRANTED | LOAN_CHANGED | LOAN_CANCELLED);
    pthread_mutex_lock(&executor->lock);
    int64_t stay = clock_earlier(executor->config.keep_alive.ns, LONGEST_STAY);
    bool stays = spare->role == ROLE_BORROWER && stay && !atomic_load(&async__pools_orphaned) &&
                 !(atomic_load(&executor->gate) & GATE_CLOSED);
    if (stays)
        park_in(&pool->parked_spares, spare);
    else
        retire(spare);
    pool->busy_spares--;
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
    if (!stays)
        return false;
    if ((event_spin(event, SPIN_FOR_WORK) | async__event_wait(event, clock_after(stay))) &
        LOAN_GRANTED)
        return true;

    pthread_mutex_lock(&executor->lock);
    bool reserved = !spare->back_parked;
    if (!reserved) {
        unlist_parked(spare);
        retire(spare);
    }
    async__event_clear(event, LOAN_CANCELLED);
    pthread_mutex_unlock(&executor->lock);
    return reserved;
}

static bool serve_as_spare(struct worker *spare, async_future *task, bool claimed)
{
    return serve(spare, task, claimed) &&
           (!spare->lending.has_lent || async__await_borrowers(&spare->thread, false));
}

static bool serve_loan(struct worker *spare)
{
    async__event_wait(&spare->lending.event, NEVER);
    spare->thread.may_lend = true;
    async__event_clear(&spare->lending.event, LOAN_GRANTED | LOAN_CANCELLED);
    spare->same_tick = 0;
    bool reusable = spare->config.type != ASYNC_TYPE_THREAD_PER_TASK;
    for (async_future *task;
         (task = async__loan_next(&spare->thread, reusable || !spare->has_served));) {
        if (!serve_as_spare(spare, task, true))
            return false;
        async__sweep(&spare->pool->executor);
    }
    return true;
}

bool async__work_as_spare(struct worker *spare, async_future *first)
{
    do {
        if (!(first ? serve_as_spare(spare, first, false) : serve_loan(spare)))
            return false;
    } while (park(spare));
    return true;
}
