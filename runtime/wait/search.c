/*
 * A depth-first search with a stack of its own, since a chain may be a million stages long. Each
 * future gets a verdict. It is STUCK if it cannot settle until the searching thread's wait has
 * ended; or, for async__search_is_stuck, until one of the futures that the caller picks has
 * settled.
 */
#include "wait/search.h"

#include "future/node.h"
#include "task/origins.h"
#include "task/remote.h"
#include "task/scope.h"
#include "wait/view.h"

#define HELD_ROOM_PATIENCE (10 * MILLISECOND)
enum {
    USUAL_DEPTH = 16,
    TIMED_CYCLE_THREADS = 64, /* of its own pool, that a wait with a time limit follows */
    MOST_BLOCKERS = 64,       /* of a held call */
    MOST_STORED = 8,          /* calls that one search asks their providers for */
    SAMPLED_THREADS = 8       /* of each other pool; a later search takes the next ones */
};

enum verdict {
    UNSEEN,
    FREE,
    STUCK,
    CIRCULAR,  /* it cannot settle before some future on the stack does */
    UNDECIDED, /* it is on the stack */
    ASSUMED    /* likewise, and a verdict of CIRCULAR depends on it */
};

/* How the search came to a future. */
struct route {
    struct ancestor waiter; /* the nearest other thread that waits for it, if any */
    bool indirect;          /* it matters only because it keeps another pool's thread busy */
    bool cannot_lend;       /* and that thread cannot lend its place */
};

struct frame {
    async_future *future; /* with a reference */
    struct route route;   /* of its inputs */
    async_future *only;   /* its one input, with a reference, unless it is a node */
    struct array members; /* of a scope, that are still to be visited; each with a reference */
    bool is_node, is_scope;
    bool counts; /* if its inputs are stuck, then so is it */
    bool resumes;
    bool is_held; /* its inputs are the calls that hold it back */
    uint32_t first, visited, pending, stuck, circular;
    size_t queued_before;
};

struct root {
    async_future *future; /* with a reference */
    struct route route;
    bool decides; /* if it is stuck, then so is the waiter */
};

struct search {
    struct waiter *waiter;
    struct needs *needs;
    size_t steps;
    unsigned options, threads;
    unsigned stored, first_stored; /* how many stored calls it has met, and the first to ask for */
    struct array stack, roots;
    struct map verdicts;
    bool assumed_wrongly; /* so no earlier verdict but FREE can be used again */
    bool (*is_stuck)(async_future *future, const void *context); /* or NULL */
    const void *context;
};

static void *add(struct search *search, struct array *array, size_t size)
{
    void *item = async__array_add(array, size);
    search->needs->complete &= item != NULL;
    return item;
}

static bool add_future(struct search *search, struct array *array, async_future *future)
{
    async_future **item = add(search, array, sizeof(async_future *));
    if (item)
        *item = future;
    return item != NULL;
}

static void visit_room(struct search *search, async_executor *executor, struct route route);

static void note_cycle(struct needs *needs, struct route route)
{
    needs->cycle = true;
    needs->cycle_cannot_lend |= route.cannot_lend;
}

/* When there are too many, a different one gives way each time. */
static void add_other(struct needs *needs, struct ancestor other)
{
    for (size_t i = 0; i < needs->other_count; i++)
        if (needs->others[i].thread == other.thread)
            return;
    if (other.thread)
        needs->others[needs->other_count < MAX_OTHERS
                          ? needs->other_count++
                          : (size_t)(clock_now() / MICROSECOND) % MAX_OTHERS] = other;
}

/* Takes note of a thread that is on the way. Returns whether to go on to the future it awaits. */
static bool meet_thread(struct search *search, const struct view *view, struct route route)
{
    struct needs *needs = search->needs;
    if (view->is_viewer)
        note_cycle(needs, route);
    if (view->is_viewer || (!view->future && !view->room))
        return false;
    needs->promise |= view->awaits_promise && !route.indirect;
    needs->room |= view->room && !route.indirect;
    /*
     * A thread of the same pool lends its own place, so it matters only for a deadlock, or for a
     * cycle that ends in this wait for room.
     */
    if (view->same_pool && !search->waiter->room && !(search->options & SEARCH_MARKS_NEEDED) &&
        (view->should_fail ||
         (search->waiter->deadline != NEVER && search->threads++ >= TIMED_CYCLE_THREADS)))
        return false;
    if (!search->steps) {
        needs->complete = false;
        return false;
    }
    search->steps--;
    if (view->room && view->room != search->waiter->pool) {
        visit_room(search, view->room, route);
    } else if (view->room && !view->same_pool) {
        note_cycle(needs, route);
        add_other(needs, view->ancestor);
        needs->others_need_room = true;
    }
    return view->future != NULL;
}

/*
 * For another executor, in which the waiter needs room or a turn. Any of its threads could give it.
 */
static void visit_executor(struct search *search, async_executor *executor, struct route route)
{
    size_t *seen = executor->ordered || search->options & SEARCH_OTHER_POOLS
                       ? async__map_at(&search->verdicts, executor)
                       : NULL;
    if (!seen || *seen)
        return;
    *seen = FREE;
    struct view views[SAMPLED_THREADS];
    size_t count = async__view_threads(search->waiter, executor, views, SAMPLED_THREADS);
    for (struct view *view = views; view < views + count; view++) {
        struct route onward = {view->ancestor, true,
                               route.indirect ? route.cannot_lend : view->cannot_lend};
        struct root *root =
            meet_thread(search, view, onward) ? add(search, &search->roots, sizeof *root) : NULL;
        if (root)
            *root = (struct root){future_retain(view->future), onward, false};
        async__view_release(view);
    }
}

/*
 * Calls that are held back take up room too, and what holds them may be on none of the executor's
 * threads. Listing them is slow, so it is done only for a wait that has lasted.
 */
static void visit_room(struct search *search, async_executor *executor, struct route route)
{
    visit_executor(search, executor, route);
    if (!(search->options & SEARCH_OTHER_POOLS) || !atomic_load(&executor->queue.held) ||
        clock_now() - search->waiter->start < HELD_ROOM_PATIENCE)
        return;
    size_t *seen = async__map_at(&search->verdicts, &executor->queue);
    if (!seen || *seen)
        return;
    *seen = FREE;
    struct array held = {0};
    async__governor->list_held(executor, &held);
    for (size_t i = 0; i < held.count; i++) {
        async_future *task = ((async_future **)held.items)[i];
        struct root *root = add(search, &search->roots, sizeof *root);
        if (root)
            *root = (struct root){task, {.indirect = true, .cannot_lend = true}, false};
        else
            future_drop_reference(task);
    }
    array_free(&held);
}

/*
 * For a future that the search has come to before. Suppose that A waits for a race, and one of the
 * race's inputs needs A. That input cannot win, so the others decide whether the race is stuck. The
 * same goes for a held call, and the calls that have its limit's permits.
 */
static enum verdict revisit(struct search *search, size_t *verdict)
{
    if (*verdict != UNDECIDED && *verdict != ASSUMED)
        return search->assumed_wrongly ? FREE : (enum verdict)(*verdict);
    *verdict = ASSUMED;
    return CIRCULAR;
}

static enum verdict push(struct search *search, struct frame frame)
{
    size_t *verdict = async__map_at(&search->verdicts, frame.future);
    if (verdict && *verdict)
        return revisit(search, verdict);
    struct frame *top = verdict ? add(search, &search->stack, sizeof *top) : NULL;
    search->needs->complete &= top != NULL;
    if (!top)
        return FREE;
    *verdict = UNDECIDED;
    *top = frame;
    top->queued_before = search->needs->queued.count;
    future_retain(frame.future);
    if (frame.only)
        future_retain(frame.only);
    return UNDECIDED;
}

/* For a future that only the viewed thread, or trampoline, holds up. Releases the view. */
static enum verdict follow(struct search *search, async_future *future, const struct view *view,
                           struct route route)
{
    enum verdict verdict = view->is_viewer ? STUCK : FREE;
    if (view->ancestor.thread)
        route.waiter = view->ancestor;
    if (meet_thread(search, view, route))
        verdict = push(search, (struct frame){.future = future,
                                              .route = route,
                                              .only = view->future,
                                              .counts = !view->should_fail});
    async__view_release(view);
    return verdict;
}

/* For a task that was queued in an ordered executor, whose one thread it has to wait for. */
static enum verdict follow_ordered(struct search *search, async_future *task, struct route route)
{
    struct view view;
    if (!async__view_threads(search->waiter, task->executor, &view, 1))
        return FREE;
    /* If the task has started meanwhile, the wait that was seen may belong to a later call. */
    uint64_t state = atomic_load(&task->state);
    bool runs_here = view.is_viewer && task->traits & ALWAYS_RUNS && state & CANCEL_REQUESTED;
    if (runs_here && !search->needs->observer)
        search->needs->observer = future_retain(task);
    if (!runs_here && !(state & CLAIMED))
        return follow(search, task, &view, route);
    async__view_release(&view);
    return FREE;
}

static void add_suspect(struct needs *needs, async_future *task, bool running)
{
    for (size_t i = 0; i < needs->suspect_count; i++)
        if (needs->suspects[i].executor == task->executor && needs->suspects[i].running == running)
            return;
    if (needs->suspect_count < MAX_SUSPECTS)
        needs->suspects[needs->suspect_count++] = (struct suspect){
            executor_retain(task->executor), task->function, origin_of(task), running};
}

static enum verdict visit_task(struct search *search, async_future *task, uint64_t state,
                               struct route route)
{
    struct needs *needs = search->needs;
    async_executor *executor = task->executor;
    bool own = executor && executor == search->waiter->pool;
    if (own && state & CLAIMED)
        add_future(search, &needs->running, task);
    struct view view = {.viewer = search->waiter};
    async__future_visit_blocker(task, async__view_blocker, &view);
    if (view.future || view.room)
        return follow(search, task, &view, route);
    if (!executor)
        return FREE;
    if (!route.indirect && search->waiter->checks_for_stall)
        add_suspect(needs, task, state & CLAIMED);
    if (state & (CLAIMED | HELD))
        return FREE;
    if (executor->ordered)
        return follow_ordered(search, task, route);
    if (!own)
        visit_executor(search, executor, route);
    else if (add_future(search, &needs->queued, task))
        future_retain(task);
    return FREE;
}

/* Any descendant of the thread that waits for a promise may be the one to settle it. */
static enum verdict visit_promise(struct search *search, const struct promise *promise,
                                  struct route route)
{
    struct needs *needs = search->needs;
    needs->promise |= !route.indirect;
    needs->countdown |= !route.indirect && promise->counts_down;
    if (!route.waiter.thread)
        return FREE;
    if (search->waiter->room &&
        async__family_descends(family_of_call(async__self.call), route.waiter))
        note_cycle(needs, route);
    add_other(needs, route.waiter);
    return FREE;
}

/* Its members are searched afterwards, each as a root. */
static enum verdict visit_scope(struct search *search, struct scope *scope, struct route route)
{
    async_future *future = &scope->node.future;
    size_t *seen = async__map_at(&search->verdicts, future);
    search->needs->complete &= seen != NULL;
    if (!seen || *seen)
        return FREE;
    *seen = FREE;
    if (search->options & SEARCH_MARKS_NEEDED)
        atomic_fetch_or(&future->state, NEEDED);
    search->needs->scope |= !route.indirect;
    bool decides = future == search->waiter->sleeper.link.input && scope->deadline == NEVER;
    struct array members = {0};
    search->needs->complete &= async__scope_members(scope, &members, search->steps, 0);
    search->steps -= members.count;
    while (members.count) {
        async_future *member = ((async_future **)members.items)[--members.count];
        struct root *root = add(search, &search->roots, sizeof *root);
        if (root)
            *root = (struct root){member, route, decides};
        else
            future_drop_reference(member);
    }
    array_free(&members);
    return FREE;
}

static void ask_provider(struct search *search, async_remote *remote)
{
    const async_executor *pool = search->waiter->pool;
    if (!pool || !pool->is_durable)
        return;
    unsigned index = search->stored++;
    if (index >= search->first_stored && index - search->first_stored < MOST_STORED)
        kind_of_remote(remote)->need(remote, pool == remote->executor);
}

/* A stored call may run anywhere. Once it is queued here, it is like any other call. */
static enum verdict visit_remote(struct search *search, async_remote *remote, struct route route)
{
    async_future *future = &remote->node.future;
    if (!async__future_pin(future))
        return FREE;
    async_future *run = remote->run ? future_retain(remote->run) : NULL;
    future_unpin(future);
    enum verdict verdict = FREE;
    if (run && !future_settled(run)) {
        verdict = push(
            search, (struct frame){.future = future, .route = route, .only = run, .counts = true});
    } else {
        ask_provider(search, remote);
        if (remote->executor != search->waiter->pool)
            visit_executor(search, remote->executor, route);
    }
    if (run)
        future_drop_reference(run);
    return verdict;
}

static enum verdict visit(struct search *search, async_future *future, struct route route)
{
    if (future_settled(future))
        return FREE;
    if (search->is_stuck && search->is_stuck(future, search->context))
        return STUCK;
    /* A deadline cancels a scope's members, but the scope still waits for them. */
    if (search->is_stuck && future_as_scope(future))
        return push(
            search,
            (struct frame){.future = future, .route = route, .is_scope = true, .counts = true});
    if (future_as_scope(future))
        return visit_scope(search, future_as_scope(future), route);
    if (future_as_remote(future))
        return visit_remote(search, future_as_remote(future), route);
    uint64_t state = atomic_load(&future->state);
    struct frame frame = {.future = future, .route = route, .counts = true};
    if (future->traits & IS_PROMISE) {
        frame.only = ((struct promise *)future)->behind;
        return frame.only ? push(search, frame)
                          : visit_promise(search, (struct promise *)future, route);
    }
    if (!(state & ADOPTING) && (state & (WAITING | CLAIMED)) != WAITING)
        return visit_task(search, future, state, route);
    if (search->options & SEARCH_MARKS_NEEDED)
        atomic_fetch_or(&future->state, NEEDED);
    frame.is_node = true;
    return push(search, frame);
}

/* Called with the node pinned, once all its inputs have been visited. */
static bool inputs_hold_up(const struct frame *frame)
{
    struct node *node = (struct node *)frame->future;
    if (node->kind->needs != NEEDS_ANY)
        return node->kind->needs == NEEDS_ALL;
    return frame->stuck + frame->circular == frame->pending &&
           atomic_load(&((struct race *)node)->outstanding) <= frame->pending;
}

static async_future *next_member(struct frame *frame)
{
    struct array *members = &frame->members;
    if (!frame->visited++)
        async__scope_members(future_as_scope(frame->future), members, SIZE_MAX, 0);
    if (members->count)
        return ((async_future **)members->items)[--members->count];
    array_free(members);
    return NULL;
}

/* Called with the node pinned. The next of the calls that hold it back, or NULL. */
static async_future *next_blocker(struct search *search, struct frame *frame)
{
    bool only = false;
    if (!search->steps)
        search->needs->complete = false;
    if (!search->steps || frame->visited == MOST_BLOCKERS)
        return NULL;
    search->steps--;
    async_future *blocker = async__governor->blocker(frame->future, frame->visited++, &only);
    frame->counts = !blocker && only && frame->stuck + frame->circular == frame->pending;
    /* With several, it needs only one to end. */
    search->needs->race |= blocker && frame->visited > 1;
    return blocker;
}

/* The next pending input, with a reference, or NULL. */
static async_future *next_input(struct search *search, struct frame *frame)
{
    if (frame->is_scope)
        return next_member(frame);
    async_future *input = frame->only;
    frame->only = NULL;
    if (!frame->is_node)
        return input;
    struct node *node = (struct node *)frame->future;
    frame->counts = false;
    uint64_t state = async__future_pin(frame->future);
    if (!state)
        return NULL;
    bool is_held = !(state & CLAIMED) && node->kind->needs == NEEDS_TURN;
    if (!frame->visited)
        frame->is_held = is_held;
    /* If it has changed from one sort of node to the other, it is not stuck. */
    if (is_held || frame->is_held) {
        input = is_held && frame->is_held ? next_blocker(search, frame) : NULL;
        future_unpin(frame->future);
        return input;
    }
    /*
     * A loop that waits for a race again and again would otherwise pass the same inputs each time.
     */
    if (!frame->visited && (frame->resumes = node->kind->needs == NEEDS_ANY))
        frame->first = LOAD_RELAXED(&((struct race *)node)->resume_at);
    search->needs->race |= node->kind->needs == NEEDS_ANY && node->count > 1;
    for (; !input && frame->visited < node->count && search->steps; search->steps--) {
        input = node->links[(frame->first + frame->visited++) % node->count].input;
        input = atomic_load(&input->state) & SETTLED ? NULL : future_retain(input);
    }
    if (!input && frame->visited < node->count)
        search->needs->complete = false;
    else if (!input)
        frame->counts = inputs_hold_up(frame);
    future_unpin(frame->future);
    return input;
}

static void note_verdict(const struct search *search, struct frame *frame, enum verdict verdict)
{
    frame->pending++;
    frame->stuck += verdict == STUCK;
    frame->circular += verdict == CIRCULAR;
    if (frame->resumes && search->needs->queued.count > frame->queued_before) {
        STORE_RELAXED(&((struct race *)frame->future)->resume_at,
                      frame->first + frame->visited - 1);
        frame->resumes = false;
    }
}

static enum verdict pop(struct search *search, const struct frame *frame)
{
    async_future *future = frame->future;
    size_t *known = async__map_at(&search->verdicts, future);
    bool assumed = !known || *known == ASSUMED;
    /* A cycle that closes here without the waiter is for one of its own threads to break. */
    enum verdict verdict = !frame->counts                ? FREE
                           : frame->stuck                ? STUCK
                           : frame->circular && !assumed ? CIRCULAR
                                                         : FREE;
    search->assumed_wrongly |= verdict == FREE && assumed;
    if (known)
        *known = verdict;
    search->stack.count--;
    bool comes_later = frame->is_node && search->steps && future->executor &&
                       future->executor == search->waiter->pool &&
                       !(atomic_load(&future->state) & CLAIMED);
    if (!comes_later || !add_future(search, &search->needs->later, future))
        future_release(future);
    return verdict;
}

static enum verdict search_from(struct search *search, async_future *future, struct route route)
{
    enum verdict verdict = visit(search, future, route);
    while (search->stack.count) {
        struct frame *top = (struct frame *)search->stack.items + (search->stack.count - 1);
        if (verdict != UNDECIDED)
            note_verdict(search, top, verdict);
        async_future *input = next_input(search, top);
        verdict = input ? visit(search, input, top->route) : pop(search, top);
        if (input)
            future_release(input);
    }
    return verdict;
}

/* The waiter's descendants that are held back are in no queue, where a borrower would find them. */
static void search_from_held_descendants(struct search *search)
{
    const struct waiter *waiter = search->waiter;
    struct array held = {0};
    async__governor->list_held(waiter->pool, &held);
    for (size_t i = 0; i < held.count; i++) {
        async_future *task = ((async_future **)held.items)[i];
        struct family *parent = search->steps ? async__retain_parent(task) : NULL;
        if (parent && async__family_descends(parent, waiter->ancestor))
            search_from(search, task, (struct route){.indirect = true});
        async__family_release(parent);
        future_drop_reference(task);
    }
    array_free(&held);
}

void async__search(struct waiter *waiter, struct needs *needs, size_t steps, unsigned options)
{
    /* The first few stored calls may be unable to run, so each wide search takes the next few. */
    static THREAD_LOCAL unsigned next_stored;
    bool is_wide = options & SEARCH_OTHER_POOLS;
    struct frame frames[USUAL_DEPTH];
    struct root roots[SAMPLED_THREADS];
    struct map_entry entries[4 * USUAL_DEPTH] = {0};
    struct search search = {.waiter = waiter,
                            .needs = needs,
                            .steps = steps,
                            .options = options,
                            .first_stored = is_wide ? next_stored : 0,
                            .stack = {frames, 0, USUAL_DEPTH, true},
                            .roots = {roots, 0, SAMPLED_THREADS, true},
                            .verdicts = {entries, 0, 4 * USUAL_DEPTH, true}};
    *needs = (struct needs){.queued = {needs->buffers[0], 0, USUAL_NEEDS, true},
                            .later = {needs->buffers[1], 0, USUAL_NEEDS, true},
                            .running = {needs->buffers[2], 0, USUAL_NEEDS, true},
                            .complete = true};
    if (!waiter->room)
        needs->deadlocked =
            search_from(&search, waiter->sleeper.link.input, (struct route){0}) == STUCK &&
            waiter->may_fail;
    else if (waiter->room != waiter->pool)
        visit_room(&search, waiter->room, (struct route){0});
    if (options & SEARCH_HELD_DESCENDANTS && needs->promise)
        search_from_held_descendants(&search);
    while (search.roots.count) {
        struct root root = ((struct root *)search.roots.items)[--search.roots.count];
        if (search_from(&search, root.future, root.route) == STUCK && root.decides)
            needs->deadlocked = waiter->may_fail;
        future_release(root.future);
    }
    if (is_wide)
        next_stored = search.stored > next_stored + MOST_STORED ? next_stored + MOST_STORED : 0;
    array_free(&search.stack);
    array_free(&search.roots);
    map_free(&search.verdicts);
}

bool async__search_is_stuck(async_future *future, size_t steps,
                            bool (*is_stuck)(async_future *future, const void *context),
                            const void *context)
{
    /* Of all other waits, only those with a time limit are more fit to fail than this one. */
    struct waiter nobody = {
        .start = NEVER, .deadline = NEVER, .may_fail = true, .keeps_order = true};
    struct needs needs = {0};
    struct frame frames[USUAL_DEPTH];
    struct map_entry entries[4 * USUAL_DEPTH] = {0};
    struct search search = {.waiter = &nobody,
                            .needs = &needs,
                            .steps = steps,
                            .stack = {frames, 0, USUAL_DEPTH, true},
                            .verdicts = {entries, 0, 4 * USUAL_DEPTH, true},
                            .is_stuck = is_stuck,
                            .context = context};
    bool stuck = search_from(&search, future, (struct route){0}) == STUCK;
    /* These are what the threads of a full executor wait for, which decides nothing. */
    while (search.roots.count)
        future_release(((struct root *)search.roots.items)[--search.roots.count].future);
    array_free(&search.stack);
    array_free(&search.roots);
    map_free(&search.verdicts);
    async__needs_release(&needs);
    return stuck;
}

static void release_futures(const struct array *futures)
{
    for (size_t i = 0; i < futures->count; i++)
        if (((async_future **)futures->items)[i])
            future_drop_reference(((async_future **)futures->items)[i]);
    array_free(futures);
}

void async__needs_release(struct needs *needs)
{
    release_futures(&needs->queued);
    release_futures(&needs->later);
    array_free(&needs->running);
    if (needs->observer)
        future_drop_reference(needs->observer);
    for (size_t i = 0; i < needs->suspect_count; i++)
        executor_release(needs->suspects[i].executor);
}
