#include "executor/queue.h"

enum {
    LEAST_SHARED_CAPACITY = 4096,
    LARGEST_SHARE = 32
};

void async__queue_init(struct queue *queue, async_executor *executor)
{
    static struct async_function removed = {.name = "a removed call"};
    async__fifo_init(&queue->fifo);
    atomic_store(&queue->discharged, atomic_load(&queue->charged));
    atomic_store(&queue->dead, 0);
    atomic_store(&queue->delayed, 0);
    atomic_store(&queue->held, 0);
    atomic_store(&queue->backing_off, 0);
    queue->ranked = (struct ranked){0};
    atomic_store(&queue->line_length, 0);
    /*
     * The filler starts with a huge count of references, because a pop may drop an entry's
     * reference just before async__queue_find has added it.
     */
    queue->filler = (async_future){
        .state = CLAIMED | SETTLED | UINT64_C(1) << 63, .function = &removed, .executor = executor};
    pthread_mutex_init(&queue->line_lock, NULL);
    queue->lines[0].first = queue->lines[1].first = NULL;
}

void async__queue_destroy(struct queue *queue)
{
    async__fifo_destroy(&queue->fifo);
    async__ranked_destroy(&queue->ranked);
    pthread_mutex_destroy(&queue->line_lock);
}

/* At least the number of calls that count against the capacity, but are not in the FIFO. */
static size_t calls_aside(struct queue *queue)
{
    return atomic_load(&queue->held) + ranked_size_bound(&queue->ranked);
}

/*
 * Lowers `quick_capacity` to leave room for the calls that are not in the FIFO. It leaves up to
 * four times the room that they need, so that the value seldom has to change.
 */
static void update_quick_capacity(struct queue *queue, size_t aside)
{
    size_t safe = LOAD_RELAXED(&queue->safe_capacity), quick = LOAD_RELAXED(&queue->quick_capacity);
    size_t wanted = aside < safe / 2 ? safe - 2 * aside : 0;
    bool suits = quick <= safe && safe - quick >= aside && (safe - quick) / 4 <= aside + safe / 256;
    if (!suits && quick != wanted)
        atomic_store(&queue->quick_capacity, wanted);
}

void async__queue_set_limits(struct queue *queue, size_t capacity, size_t memory_limit)
{
    size_t safe = memory_limit == ASYNC_UNBOUNDED ? capacity : memory_limit / 2 / SMALL_TASK;
    atomic_store(&queue->capacity, capacity);
    atomic_store(&queue->memory_limit, memory_limit);
    atomic_store(&queue->safe_capacity, capacity < safe ? capacity : safe);
    atomic_store(&queue->quick_capacity, atomic_load(&queue->safe_capacity));
    update_quick_capacity(queue, calls_aside(queue));
    atomic_store(&queue->memory_is_tight, memory_limit != ASYNC_UNBOUNDED);
}

size_t async__queue_shared_entries(struct queue *queue)
{
    return async__fifo_size(&queue->fifo) + ranked_size(&queue->ranked);
}

size_t async__queue_entries(struct queue *queue)
{
    return async__queue_shared_entries(queue) + (queue->side ? queue->side->size(queue->side) : 0);
}

static size_t without_dead(struct queue *queue, size_t entries)
{
    ptrdiff_t live = (ptrdiff_t)entries - atomic_load(&queue->dead);
    return live > 0 ? (size_t)live : 0;
}

size_t async__queue_ready(struct queue *queue)
{
    return without_dead(queue, async__queue_entries(queue));
}

size_t async__queue_length(struct queue *queue)
{
    return async__queue_ready(queue) + atomic_load(&queue->held);
}

static size_t charges(struct queue *queue)
{
    uint64_t discharged = atomic_load(&queue->discharged);
    uint64_t charged = atomic_load(&queue->charged);
    /* The child of a fork may discharge a task that its parent had charged. */
    return charged > discharged ? (size_t)(charged - discharged) : 0;
}

size_t async__queue_bytes(struct queue *queue)
{
    return charges(queue) +
           SMALL_TASK * (async__queue_length(queue) + atomic_load(&queue->delayed));
}

bool async__queue_lacks_memory(struct queue *queue, bool count_delayed)
{
    size_t limit = atomic_load(&queue->memory_limit);
    bool tight = atomic_load(&queue->memory_is_tight);
    if (!tight && atomic_load(&queue->safe_capacity) == atomic_load(&queue->capacity))
        return false;
    size_t charged = charges(queue), length = async__queue_ready(queue);
    if (tight && charged < limit / 8)
        atomic_store(&queue->memory_is_tight, false);
    size_t delayed = atomic_load(&queue->delayed) + atomic_load(&queue->held);
    return (length || (count_delayed && delayed)) &&
           charged + SMALL_TASK * (length + delayed + 1) > limit;
}

static size_t charge_for(async_future *task)
{
    size_t size = task_size(task);
    return size > SMALL_TASK ? size - SMALL_TASK : 0;
}

void async__queue_charge(struct queue *queue, async_future *task)
{
    size_t size = charge_for(task), quarter = LOAD_RELAXED(&queue->memory_limit) / 4;
    uint64_t charged = atomic_fetch_add(&queue->charged, size) + size;
    if (LIKELY(charged - LOAD_RELAXED(&queue->known_discharged) <= quarter))
        return;
    STORE_RELAXED(&queue->known_discharged, atomic_load(&queue->discharged));
    if (charges(queue) > quarter && !atomic_load(&queue->memory_is_tight))
        atomic_store(&queue->memory_is_tight, true);
}

void async__queue_discharge(struct queue *queue, async_future *task)
{
    atomic_fetch_add(&queue->discharged, charge_for(task));
    if (UNLIKELY(atomic_load(&queue->line_length)) &&
        atomic_load(&queue->memory_limit) != ASYNC_UNBOUNDED)
        async__queue_made_room(queue);
}

/*
 * `capacity` is that of the whole queue. Without `exact`, it may find no room when there is some.
 */
static int push(struct queue *queue, async_future *task, size_t capacity, bool exact)
{
    int64_t priority = task->traits & HAS_POLICY ? async__governor->priority(task) : 0;
    size_t others = atomic_load(&queue->held);
    if (priority)
        others += exact ? async__fifo_size(&queue->fifo) : fifo_size_bound(&queue->fifo);
    else
        others += exact ? ranked_size(&queue->ranked) : ranked_size_bound(&queue->ranked);
    size_t room = capacity == ASYNC_UNBOUNDED ? capacity
                  : capacity > others         ? capacity - others
                                              : 0;
    update_quick_capacity(queue, calls_aside(queue) + (priority != 0));
    return priority ? async__ranked_push(&queue->ranked, task, priority, room, exact)
                    : async__fifo_push(&queue->fifo, task, room);
}

int async__queue_push(struct queue *queue, async_future *task, bool force)
{
    if (force)
        return push(queue, task, ASYNC_UNBOUNDED, false);
    if (async__queue_lacks_memory(queue, false))
        return ASYNC_EREJECTED;
    size_t capacity = LOAD_RELAXED(&queue->capacity);
    int answer = push(queue, task, capacity, false);
    if (LIKELY(answer != ASYNC_EREJECTED) || capacity == 0)
        return answer;
    ptrdiff_t dead = atomic_load(&queue->dead);
    bool was_exact = !(task->traits & HAS_POLICY) && !ranked_size_bound(&queue->ranked);
    return dead > 0 || !was_exact
               ? push(queue, task, capacity + (dead > 0 ? (size_t)dead : 0), true)
               : answer;
}

void async__queue_set_closed(struct queue *queue, bool closed)
{
    async__fifo_set_closed(&queue->fifo, closed);
    async__ranked_set_closed(&queue->ranked, closed);
}

async_future *async__queue_pop(struct queue *queue)
{
    struct ranked *ranked = &queue->ranked;
    async_future *task = ranked_has_urgent(ranked) ? async__ranked_pop(ranked, 1) : NULL;
    if (!task)
        task = async__fifo_pop(&queue->fifo);
    return task || !ranked_size(ranked) ? task : async__ranked_pop(ranked, INT64_MIN);
}

async_future *async__queue_pop_least_urgent(struct queue *queue)
{
    async_future *task = async__ranked_pop_lowest(&queue->ranked, -1);
    if (!task)
        task = async__fifo_pop(&queue->fifo);
    return task ? task : async__ranked_pop_lowest(&queue->ranked, INT64_MAX);
}

bool async__queue_can_hold(struct queue *queue)
{
    /*
     * Counting the queue reads cache lines that the workers write. So when a thread finds plenty of
     * room in a large queue, it admits its next few calls without counting again.
     */
    static THREAD_LOCAL struct {
        const struct queue *queue; /* only compared */
        size_t capacity, calls;
    } share;
    size_t capacity = LOAD_RELAXED(&queue->capacity);
    if (share.queue == queue && share.capacity == capacity && share.calls &&
        !LOAD_RELAXED(&queue->memory_is_tight)) {
        share.calls--;
        return true;
    }
    size_t length = async__queue_length(queue), safe = LOAD_RELAXED(&queue->safe_capacity);
    size_t calls = safe >= LEAST_SHARED_CAPACITY && safe > length ? (safe - length) / 4 : 0;
    share.queue = queue;
    share.capacity = capacity;
    share.calls = calls < LARGEST_SHARE ? calls : LARGEST_SHARE;
    return (!capacity || length < capacity) && !async__queue_lacks_memory(queue, true);
}

bool async__queue_is_full_of_retries(struct queue *queue)
{
    size_t capacity = LOAD_RELAXED(&queue->capacity), count = atomic_load(&queue->backing_off);
    return count && ((capacity && count >= capacity) || async__queue_lacks_memory(queue, true));
}

void async__queue_count_held(struct queue *queue)
{
    atomic_fetch_add(&queue->held, 1);
    update_quick_capacity(queue, calls_aside(queue));
}

void async__queue_visit(struct queue *queue, void (*visit)(async_future *task, void *context),
                        void *context)
{
    async__fifo_visit(&queue->fifo, visit, context);
    async__ranked_visit(&queue->ranked, visit, context);
    if (queue->side)
        queue->side->visit(queue->side, visit, context);
}

async_future *async__queue_find(struct queue *queue, struct fifo_cursor *cursor, uint64_t from,
                                struct selection selection)
{
    async_future *task = async__fifo_find(&queue->fifo, cursor, from, selection, &queue->filler);
    if (task && selection.remove) {
        future_retain(&queue->filler);
        atomic_fetch_add(&queue->dead, 1);
    }
    if (!task && ranked_size(&queue->ranked))
        task = async__ranked_find(&queue->ranked, selection);
    return task || !queue->side ? task : queue->side->find(queue->side, selection);
}

void async__queue_join_line(struct queue *queue, struct room_request *request)
{
    pthread_mutex_lock(&queue->line_lock);
    struct line *line = &queue->lines[request->for_later];
    request->next = NULL;
    request->listed = true;
    *(line->first ? &line->last->next : &line->first) = request;
    line->last = request;
    atomic_fetch_add(&queue->line_length, 1);
    pthread_mutex_unlock(&queue->line_lock);
}

/* Needs the line's lock. */
static void unlist(struct queue *queue, struct room_request *request)
{
    struct line *line = &queue->lines[request->for_later];
    struct room_request *before = NULL, **place = &line->first;
    for (; *place != request; place = &before->next)
        before = *place;
    *place = request->next;
    if (line->last == request)
        line->last = before;
    request->listed = false;
    atomic_fetch_sub(&queue->line_length, 1);
}

bool async__queue_leave_line(struct queue *queue, struct room_request *request)
{
    pthread_mutex_lock(&queue->line_lock);
    bool listed = request->listed;
    if (listed)
        unlist(queue, request);
    pthread_mutex_unlock(&queue->line_lock);
    return listed;
}

void async__queue_wake_line(struct queue *queue, bool all)
{
    if (!atomic_load(&queue->line_length))
        return;
    pthread_mutex_lock(&queue->line_lock);
    for (int for_later = 0; for_later <= 1; for_later++) {
        for (bool more = true; more && queue->lines[for_later].first; more = all) {
            struct room_request *request = queue->lines[for_later].first;
            unlist(queue, request);
            async__event_raise(request->event, SLEEPER_WOKEN);
        }
    }
    pthread_mutex_unlock(&queue->line_lock);
}

void async__queue_made_room(struct queue *queue)
{
    /* While the queue is far past a limit, waking a submitter would only slow the workers. */
    if (without_dead(queue, async__queue_shared_entries(queue)) > atomic_load(&queue->capacity) ||
        async__queue_lacks_memory(queue, false))
        return;
    async__queue_wake_line(queue, false);
}
