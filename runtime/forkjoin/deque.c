#include "forkjoin/deque.h"

#include "os/barrier.h"

#include <stdlib.h>

enum {
    FIRST_ROOM = 64,
    KEPT_ROOM = 4096 /* a larger ring is freed when it empties */
};

THREAD_LOCAL struct async_forks async_stub_forks = {NULL, ATTEND_SUBMIT};

struct deque *async__deque_new(async_executor *executor)
{
    struct deque *deque = aligned_alloc(alignof(struct deque), sizeof *deque);
    if (deque) {
        *deque = (struct deque){.executor = executor};
        pthread_mutex_init(&deque->lock, NULL);
    }
    return deque;
}

void async__deque_free(struct deque *deque)
{
    pthread_mutex_destroy(&deque->lock);
    free(deque->ring);
    free(deque);
}

/* `attention` is written only under the lock. */
static unsigned attention_of(const struct deque *deque)
{
    return deque->forks ? __atomic_load_n(&deque->forks->attention, __ATOMIC_RELAXED)
                        : ATTEND_SUBMIT;
}

static void set_attention(struct deque *deque, unsigned attention)
{
    __atomic_store_n(&deque->forks->attention, attention, __ATOMIC_SEQ_CST);
}

static struct async_fork *newest_record(const struct deque *deque)
{
    /* Pairs with the owner's stores in stub.h. */
    return __atomic_load_n(&deque->forks->newest, __ATOMIC_ACQUIRE);
}

void async__deque_attach(struct deque *deque, bool attached)
{
    pthread_mutex_lock(&deque->lock);
    deque->forks = &async_stub_forks;
    deque->self = &async__self;
    set_attention(deque, ATTEND_SUBMIT);
    deque->forks = attached ? deque->forks : NULL;
    atomic_store(&deque->owner, attached ? async__self.thread : NULL);
    deque->floor = NULL;
    pthread_mutex_unlock(&deque->lock);
}

void async__deque_allow_records(struct deque *deque, bool allowed)
{
    if (allowed == !(attention_of(deque) & ATTEND_SUBMIT))
        return;
    pthread_mutex_lock(&deque->lock);
    set_attention(deque, allowed ? ATTEND_SLEEPER : ATTEND_SUBMIT);
    deque->floor = NULL;
    pthread_mutex_unlock(&deque->lock);
}

static async_future **slot(struct deque *deque, uint64_t position)
{
    return &deque->ring[position & (deque->room - 1)];
}

static bool make_room(struct deque *deque, size_t more)
{
    uint64_t top = LOAD_RELAXED(&deque->top), bottom = LOAD_RELAXED(&deque->bottom);
    if (bottom - top + more <= deque->room)
        return true;
    size_t room = FIRST_ROOM;
    while (room < bottom - top + more)
        room *= 2;
    async_future **ring = malloc(room * sizeof(async_future *));
    if (!ring)
        return false;
    for (uint64_t position = top; position < bottom; position++)
        ring[position & (room - 1)] = *slot(deque, position);
    free(deque->ring);
    deque->ring = ring;
    deque->room = room;
    return true;
}

/* The end of the ring must hold a task. */
static async_future *take(struct deque *deque, bool oldest)
{
    uint64_t top = LOAD_RELAXED(&deque->top), bottom = LOAD_RELAXED(&deque->bottom);
    async_future *task = *slot(deque, oldest ? top : bottom - 1);
    if (oldest)
        STORE_RELAXED(&deque->top, top + 1);
    else
        STORE_RELAXED(&deque->bottom, bottom - 1);
    if (!oldest && deque->searched == bottom)
        deque->searched--;
    if (bottom - top == 1 && deque->room > KEPT_ROOM) {
        free(deque->ring);
        deque->ring = NULL;
        deque->room = 0;
    }
    return task;
}

bool async__deque_push(struct deque *deque, async_future *task, size_t limit)
{
    pthread_mutex_lock(&deque->lock);
    bool pushed = deque_size(deque) < limit && make_room(deque, 1);
    if (pushed) {
        task->traits |= IS_LOCAL;
        *slot(deque, LOAD_RELAXED(&deque->bottom)) = task;
        atomic_fetch_add(&deque->bottom, 1);
    }
    pthread_mutex_unlock(&deque->lock);
    return pushed;
}

async_future *async__deque_pop(struct deque *deque, uint64_t from)
{
    if (!deque_size(deque))
        return NULL;
    pthread_mutex_lock(&deque->lock);
    async_future *task =
        deque_size(deque) && LOAD_RELAXED(&deque->bottom) > from ? take(deque, false) : NULL;
    pthread_mutex_unlock(&deque->lock);
    return task;
}

async_future *async__deque_pop_if(struct deque *deque, const async_future *wanted)
{
    if (!deque_size(deque))
        return NULL;
    pthread_mutex_lock(&deque->lock);
    async_future *task = deque_size(deque) ? *slot(deque, LOAD_RELAXED(&deque->bottom) - 1) : NULL;
    task = task && (task == wanted || LOAD_RELAXED(&task->state) & CLAIMED) ? take(deque, false)
                                                                            : NULL;
    pthread_mutex_unlock(&deque->lock);
    return task;
}

/*
 * The family that stands for the owner's calls as the makers of forks. NULL if there is no memory.
 */
static struct family *family_of_forks(struct deque *deque)
{
    struct executor_thread *owner = atomic_load(&deque->owner);
    struct family *family = atomic_load(&owner->forks);
    if (family)
        return family;
    family = async__family_new(deque->parent, owner, fifo_tail(&deque->executor->queue.fifo));
    if (family)
        async__family_retain(deque->parent);
    atomic_store(&owner->forks, family);
    return family;
}

/* A record that gets no task, for want of memory, is left for its join to run. */
static void promote(struct deque *deque, struct async_fork *newest, const struct async_fork *floor)
{
    size_t records = 0, tasks = 0;
    for (struct async_fork *record = newest; record != floor; record = record->older)
        records++;
    struct family *parent = records && make_room(deque, records) ? family_of_forks(deque) : NULL;
    for (struct async_fork *record = newest; record != floor; record = record->older) {
        struct job job = {.function = record->function,
                          .executor = deque->executor,
                          .frame = fork_frame(record),
                          .size = record->function->frame_size,
                          .align = record->function->frame_align,
                          .type = record->function->result.type,
                          .traits = IS_LOCAL | IS_FORK,
                          .bare = true};
        struct failure *none;
        const struct call *forker = deque->self->call;
        struct lineage lineage = {async__family_retain(parent), forker ? forker->stop.scope : NULL,
                                  forker};
        record->task =
            parent ? async__task_new(&job, (struct node_layout){0}, lineage, &none) : NULL;
        tasks += record->task != NULL;
        /* This may be a thief, but it was the owner that forked. */
        if (record->task && record->task->traits & IS_INSTRUMENTED)
            instrumentation_of(record->task)->submitter =
                LOAD_RELAXED(&atomic_load(&deque->owner)->id);
    }
    uint64_t position = LOAD_RELAXED(&deque->bottom) + tasks;
    for (struct async_fork *record = newest; record != floor; record = record->older)
        if (record->task)
            *slot(deque, --position) = record->task;
    atomic_fetch_add(&deque->bottom, tasks);
}

void async__deque_publish(struct deque *deque, struct async_fork *joining)
{
    pthread_mutex_lock(&deque->lock);
    if (!joining || joining != deque->floor) {
        if (joining)
            joining->task = NULL;
        promote(deque, newest_record(deque), deque->floor);
    }
    __atomic_store_n(&deque->forks->newest, NULL, __ATOMIC_RELAXED);
    deque->floor = NULL;
    set_attention(deque, attention_of(deque) & ATTEND_SUBMIT);
    pthread_mutex_unlock(&deque->lock);
}

static void set_taken(struct deque *deque, struct taken_call *taken)
{
    pthread_mutex_lock(&deque->lock);
    deque->taken = taken;
    pthread_mutex_unlock(&deque->lock);
}

void async__deque_run(struct deque *deque, async_future *task, bool foreign)
{
    struct taken_call taken = {task, LOAD_RELAXED(&deque->bottom), deque->taken};
    uint64_t mark = deque->mark;
    /* A call that returns a future must have no other holder, or a loop of them would pile up. */
    bool joinable = foreign && !(task->traits & IS_DETACHED) &&
                    task->function->result.carry != ASYNC_CARRY_FUTURE;
    deque->mark = taken.base;
    if (joinable) {
        future_retain(task); /* so that its address means nothing else while it is listed */
        set_taken(deque, &taken);
    }
    async__task_run(task);
    if (joinable && !future_inherited(task)) {
        set_taken(deque, taken.outer);
        future_drop_reference(task);
    }
    deque->mark = mark;
}

void async__deque_run_outermost(struct deque *deque, async_future *task)
{
    struct executor_thread *thread = async__self.thread;
    /* A thief reads this only after it has seen a fork. It has a reference of its own, because the
     * task's inline stages may fork after the task has let its parent go. */
    struct family *parent = deque->parent = async__family_retain(parent_of(task));
    async__deque_run(deque, task, true);
    /* Every fork has been joined, so no thief is using these now. */
    deque->parent = NULL;
    async__family_release(parent);
    struct family *forks = atomic_load(&thread->forks);
    if (forks && async__self.thread == thread) {
        atomic_store(&thread->forks, NULL);
        async__family_end(forks, 0);
    }
}

static bool has_records(const struct deque *deque)
{
    return !(attention_of(deque) & (ATTEND_SUBMIT | ATTEND_THIEF)) && newest_record(deque);
}

/*
 * After the barrier, a join either has unlinked its record where this can see it, or will see the
 * attention and wait for the lock. So every record that is still linked stays put.
 */
static void take_records(struct deque *deque)
{
    if (deque_size(deque) || !has_records(deque))
        return;
    /* Until the barrier is ready, ask the owner to publish them, and leave room for another try. */
    if (async__barrier_state() == BARRIER_PREPARING) {
        set_attention(deque, attention_of(deque) | ATTEND_SLEEPER);
        return;
    }
    set_attention(deque, attention_of(deque) | ATTEND_THIEF);
    if (!async__barrier())
        return; /* the owner will publish them at its next fork or join */
    deque->floor = newest_record(deque);
    promote(deque, deque->floor, NULL);
}

async_future *async__deque_steal(struct deque *deque)
{
    pthread_mutex_lock(&deque->lock);
    take_records(deque);
    async_future *task = deque_size(deque) ? take(deque, true) : NULL;
    pthread_mutex_unlock(&deque->lock);
    return task;
}

/* Its forker still has its future, or it has been run and only needs clearing away. */
static bool may_be_joined(const async_future *task)
{
    uint64_t state = atomic_load(&task->state);
    return state & CLAIMED || state >= 2 * REFERENCE;
}

async_future *async__deque_steal_for(struct deque *deque, async_future *awaited, bool *running)
{
    async_future *task = NULL;
    pthread_mutex_lock(&deque->lock);
    const struct taken_call *taken = deque->taken;
    while (taken && taken->task != awaited)
        taken = taken->outer;
    if (taken && !(atomic_load(&awaited->state) & SETTLED)) {
        *running = true;
        take_records(deque);
        if (deque_size(deque) && LOAD_RELAXED(&deque->top) >= taken->base &&
            may_be_joined(*slot(deque, LOAD_RELAXED(&deque->top))))
            task = take(deque, true);
    }
    pthread_mutex_unlock(&deque->lock);
    return task;
}

bool async__deque_request_wake(struct deque *deque)
{
    pthread_mutex_lock(&deque->lock);
    bool keeps_records = !(attention_of(deque) & ATTEND_SUBMIT);
    if (keeps_records)
        set_attention(deque, attention_of(deque) | ATTEND_SLEEPER);
    pthread_mutex_unlock(&deque->lock);
    return keeps_records;
}

bool async__deque_has_records(struct deque *deque)
{
    pthread_mutex_lock(&deque->lock);
    bool any = has_records(deque);
    pthread_mutex_unlock(&deque->lock);
    return any;
}

void async__deque_visit(struct deque *deque, void (*visit)(async_future *task, void *context),
                        void *context)
{
    pthread_mutex_lock(&deque->lock);
    for (uint64_t position = LOAD_RELAXED(&deque->top); position < LOAD_RELAXED(&deque->bottom);
         position++)
        visit(*slot(deque, position), context);
    pthread_mutex_unlock(&deque->lock);
}

async_future *async__deque_find(struct deque *deque, struct selection selection)
{
    /* As in the FIFO, a dead entry keeps the others in their positions. */
    static struct async_function removed = {.name = "a removed call"};
    static async_future filler = {
        .state = CLAIMED | SETTLED | UINT64_C(1) << 63, .function = &removed, .traits = IS_LOCAL};
    pthread_mutex_lock(&deque->lock);
    uint64_t position = LOAD_RELAXED(&deque->top), bottom = LOAD_RELAXED(&deque->bottom);
    bool for_owner = selection.maker && selection.maker == LOAD_RELAXED(&deque->owner);
    if (for_owner && deque->searched > position)
        position = deque->searched;
    while (position < bottom && !selection.wanted(*slot(deque, position), selection.context))
        position++;
    if (for_owner)
        deque->searched = position;
    async_future *task = position < bottom ? *slot(deque, position) : NULL;
    if (task && selection.remove)
        *slot(deque, position) = future_retain(&filler);
    while (deque_size(deque) && *slot(deque, LOAD_RELAXED(&deque->top)) == &filler)
        future_drop_reference(take(deque, true));
    pthread_mutex_unlock(&deque->lock);
    return task;
}
