/*
 * The vertices are blocked threads, stalled executors and pending futures. A thread needs its
 * future, or the executor in which it wants room. An executor needs any one of its threads. A
 * queued task needs its executor; a running one, its thread; any other future, its inputs. Whatever
 * is not in the graph can make progress, and so can whatever has its needs met by such things.
 * The rest is stuck, and if it lies on a cycle, it is the cause. The remedies, mildest first:
 *
 *   1. A thread that waits for room is let past capacity, or fires an awaited stage out of turn.
 *   2. Awaited tasks are run on spare threads of their own pool.
 *   3. Where that would break an executor's order, its thread's wait fails.
 *
 * The first two do no harm, so they are judged GENEROUSLY: a race or a timeout counts as needing
 * all its inputs, since what it awaits ought to run. So does a promise count as stuck,
 * since a stuck thread may be the one to settle it. The third is judged STRICTLY.
 *
 * Futures stay pinned until the end, so the graph is true all at once.
 */
#include "wait/graph.h"

#include "future/node.h"
#include "os/table.h"
#include "submit/trampoline.h"

#include <stdlib.h>

enum {
    USUAL_VERTICES = 256
};

enum judgement {
    GENEROUSLY,
    STRICTLY
};

/* Vertices and edges are numbered from 1, so that 0 is none. */
struct vertex {
    void *subject;
    enum {
        THREAD,
        EXECUTOR,
        RUNNING,
        UNFIRED, /* a node with a link that a blocked thread has yet to fire */
        FUTURE
    } sort;
    bool pinned;
    size_t needs[2];   /* by judgement: how many more of its needs must be met */
    size_t dependents; /* the first edge to a vertex that needs this one */
    size_t next;       /* in a work list */
    size_t visit;
};

struct edge {
    size_t dependent, next;
};

struct graph {
    struct array vertices, edges;
    struct map numbers;
    size_t visits;
    bool has_trampolines;
    bool incomplete;
};

static struct vertex *vertex_at(const struct graph *graph, size_t number)
{
    return (struct vertex *)graph->vertices.items + (number - 1);
}

static const struct edge *edge_at(const struct graph *graph, size_t number)
{
    return (const struct edge *)graph->edges.items + (number - 1);
}

static size_t find(struct graph *graph, const void *subject)
{
    const size_t *number = async__map_at(&graph->numbers, subject);
    graph->incomplete |= !number;
    return number ? *number : 0;
}

static size_t find_or_add(struct graph *graph, void *subject, unsigned sort)
{
    size_t *number = async__map_at(&graph->numbers, subject);
    if (number && !*number) {
        struct vertex *vertex = async__array_add(&graph->vertices, sizeof *vertex);
        if (vertex) {
            *vertex = (struct vertex){.subject = subject, .sort = sort};
            *number = graph->vertices.count;
        }
    }
    graph->incomplete |= !number || !*number;
    return number ? *number : 0;
}

/* Returns 1 if it added the edge, and 0 if either end is not in the graph. */
static size_t depend(struct graph *graph, size_t dependent, size_t needed)
{
    if (!dependent || !needed)
        return 0;
    struct edge *edge = async__array_add(&graph->edges, sizeof *edge);
    graph->incomplete |= !edge;
    if (!edge)
        return 0;
    *edge = (struct edge){dependent, vertex_at(graph, needed)->dependents};
    vertex_at(graph, needed)->dependents = graph->edges.count;
    return 1;
}

static void set_needs(struct graph *graph, size_t number, size_t generously, size_t strictly)
{
    if (number) {
        vertex_at(graph, number)->needs[GENEROUSLY] = generously;
        vertex_at(graph, number)->needs[STRICTLY] = strictly;
    }
}

static void need_one(struct graph *graph, size_t dependent, size_t needed)
{
    if (depend(graph, dependent, needed))
        set_needs(graph, dependent, 1, 1);
}

static size_t pending_future(struct graph *graph, async_future *future)
{
    return atomic_load(&future->state) & SETTLED ? 0 : find_or_add(graph, future, FUTURE);
}

static void add_inputs(struct graph *graph, size_t number, struct node *node)
{
    size_t pending = 0;
    for (uint32_t i = 0; i < node->count; i++)
        pending += depend(graph, number, pending_future(graph, node->links[i].input));
    if (node->kind->needs == NEEDS_ALL)
        set_needs(graph, number, pending, pending);
    else if (node->kind->needs == NEEDS_ONE_OR_TIME)
        set_needs(graph, number, pending, 0);
    else if (atomic_load(&((struct race *)node)->outstanding) <= pending)
        set_needs(graph, number, pending, pending > 0);
}

/* A forwarded task is listed under the address after its own, with the executor that now has it. */
static const void *forwarding_key(const async_future *task)
{
    return (const char *)task + 1;
}

struct trampoline_search {
    struct graph *graph;
    size_t executor;
};

static void note_trampoline(async_future *task, void *context)
{
    const struct trampoline_search *search = context;
    if (!(task->traits & IS_TRAMPOLINE))
        return;
    size_t *executor =
        async__map_at(&search->graph->numbers, forwarding_key(trampoline_subject(task)));
    search->graph->incomplete |= !executor;
    if (executor)
        *executor = search->executor;
}

static size_t add_executor(struct graph *graph, async_executor *executor)
{
    bool known = find(graph, executor);
    struct trampoline_search search = {graph, find_or_add(graph, executor, EXECUTOR)};
    if (!known && atomic_load(&executor->has_trampolines)) {
        graph->has_trampolines = true;
        executor_visit(executor, note_trampoline, &search);
    }
    return search.executor;
}

static void add_future(struct graph *graph, size_t number)
{
    async_future *future = vertex_at(graph, number)->subject;
    async_future *behind = future->traits & IS_PROMISE ? ((struct promise *)future)->behind : NULL;
    size_t forwarded = graph->has_trampolines ? find(graph, forwarding_key(future)) : 0;
    size_t executor = forwarded || !future->executor ? forwarded : find(graph, future->executor);
    uint64_t state = behind || executor || future->traits & IS_NODE ? async__future_pin(future) : 0;
    vertex_at(graph, number)->pinned = state != 0;
    if (state && behind)
        need_one(graph, number, pending_future(graph, behind));
    else if (state & (WAITING | ADOPTING))
        add_inputs(graph, number, (struct node *)future);
    else if (state && (forwarded || !(state & HELD)))
        need_one(graph, number, executor);
    else if (future->traits & IS_PROMISE && !behind)
        set_needs(graph, number, 1, 0);
}

static void build(struct graph *graph, struct waiter *waiters)
{
    for (struct waiter *waiter = waiters; waiter; waiter = waiter->next) {
        size_t thread = find_or_add(graph, waiter, THREAD);
        for (size_t i = 0; i < waiter->home_count; i++)
            if (waiter->homes[i]->stalled)
                need_one(graph, add_executor(graph, waiter->homes[i]), thread);
        for (const struct call *call = waiter->calls; call; call = call->outer)
            need_one(graph, find_or_add(graph, call->future, RUNNING), thread);
        for (const struct firing *firing = waiter->firing; firing; firing = firing->outer)
            for (const struct link *link = firing->first; link; link = link->next)
                need_one(graph, find_or_add(graph, link->owner, UNFIRED), thread);
    }
    for (struct waiter *waiter = waiters; waiter; waiter = waiter->next) {
        if (async__event_bits(&waiter->sleeper.event) & ~(uint32_t)WAITER_POKED)
            continue;
        size_t needed = waiter->room ? find(graph, waiter->room)
                                     : pending_future(graph, waiter->sleeper.link.input);
        need_one(graph, find(graph, waiter), needed);
    }
    for (size_t number = 1; number <= graph->vertices.count && !graph->incomplete; number++)
        if (vertex_at(graph, number)->sort == FUTURE)
            add_future(graph, number);
}

/* Afterwards, a vertex that still has needs is stuck. */
static void meet_needs(struct graph *graph, enum judgement judgement)
{
    size_t work = 0;
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        if (!vertex_at(graph, number)->needs[judgement]) {
            vertex_at(graph, number)->next = work;
            work = number;
        }
    }
    while (work) {
        const struct vertex *met = vertex_at(graph, work);
        work = met->next;
        for (size_t edge = met->dependents; edge; edge = edge_at(graph, edge)->next) {
            struct vertex *dependent = vertex_at(graph, edge_at(graph, edge)->dependent);
            if (dependent->needs[judgement] && --dependent->needs[judgement] == 0) {
                dependent->next = work;
                work = edge_at(graph, edge)->dependent;
            }
        }
    }
}

/* Whether it is stuck on itself. Whatever is stuck on it is left marked with the latest visit. */
static bool on_cycle(struct graph *graph, size_t start, enum judgement judgement)
{
    if (!vertex_at(graph, start)->needs[judgement])
        return false;
    size_t visit = ++graph->visits, work = start;
    vertex_at(graph, start)->next = 0;
    while (work) {
        const struct vertex *stuck = vertex_at(graph, work);
        work = stuck->next;
        for (size_t edge = stuck->dependents; edge; edge = edge_at(graph, edge)->next) {
            size_t number = edge_at(graph, edge)->dependent;
            struct vertex *dependent = vertex_at(graph, number);
            if (!dependent->needs[judgement] || dependent->visit == visit)
                continue;
            dependent->visit = visit;
            if (number != start) {
                dependent->next = work;
                work = number;
            }
        }
    }
    return vertex_at(graph, start)->visit == visit;
}

static bool let_one_overflow(struct graph *graph)
{
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        struct waiter *waiter = vertex_at(graph, number)->subject;
        if (vertex_at(graph, number)->sort == THREAD && waiter->room &&
            on_cycle(graph, number, GENEROUSLY)) {
            async__event_raise(&waiter->sleeper.event, WAITER_OVERFLOW);
            return true;
        }
    }
    return false;
}

/* The last future that hangs on this one, so that one firing does for all between. */
static async_future *end_of_chain(const struct graph *graph, size_t number)
{
    for (size_t edge = vertex_at(graph, number)->dependents; edge;) {
        const struct edge *step = edge_at(graph, edge);
        bool onward = vertex_at(graph, step->dependent)->sort == FUTURE &&
                      vertex_at(graph, step->dependent)->visit == graph->visits;
        number = onward ? step->dependent : number;
        edge = onward ? vertex_at(graph, number)->dependents : step->next;
    }
    return vertex_at(graph, number)->subject;
}

static bool have_one_fired(struct graph *graph)
{
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        const struct vertex *thread = vertex_at(graph, number);
        for (size_t edge = thread->sort == THREAD ? thread->dependents : 0; edge;
             edge = edge_at(graph, edge)->next) {
            size_t dependent = edge_at(graph, edge)->dependent;
            if (vertex_at(graph, dependent)->sort == UNFIRED &&
                on_cycle(graph, dependent, GENEROUSLY)) {
                struct waiter *waiter = thread->subject;
                waiter->needed = future_retain(end_of_chain(graph, dependent));
                async__event_raise(&waiter->sleeper.event, WAITER_MUST_FIRE);
                return true;
            }
        }
    }
    return false;
}

/* Returns NULL, or a task that could not be rescued. */
static async_future *rescue_tasks(struct graph *graph, const struct vertex *stalled)
{
    async_executor *executor = stalled->subject;
    async_future *doomed = NULL;
    pthread_mutex_lock(&executor->lock);
    for (size_t edge = stalled->dependents; edge && !doomed; edge = edge_at(graph, edge)->next) {
        const struct vertex *queued = vertex_at(graph, edge_at(graph, edge)->dependent);
        if (queued->sort == FUTURE && !executor->kind->rescue(executor, queued->subject))
            doomed = future_retain(queued->subject);
    }
    pthread_mutex_unlock(&executor->lock);

    /* Stages that come later in the same chains then need no walk of their own. */
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        const struct vertex *vertex = vertex_at(graph, number);
        if (vertex->pinned && vertex->visit == graph->visits)
            atomic_fetch_or(&((async_future *)vertex->subject)->state, WANTED);
    }
    return doomed;
}

/* Best a wait that would only run out anyway, then that of the executor's own thread. */
static int fitness_to_fail(const struct waiter *waiter, const async_executor *executor)
{
    bool its_own = false;
    for (size_t i = 0; i < waiter->home_count; i++)
        its_own |= waiter->homes[i] == executor;
    return waiter->may_fail ? 1 + 2 * waiter->timed + its_own : 0;
}

static void fail_one_wait(struct graph *graph, const async_executor *executor)
{
    struct waiter *victim = NULL;
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        struct waiter *waiter = vertex_at(graph, number)->subject;
        if (vertex_at(graph, number)->sort == THREAD &&
            fitness_to_fail(waiter, executor) > (victim ? fitness_to_fail(victim, executor) : 0) &&
            on_cycle(graph, number, STRICTLY))
            victim = waiter;
    }
    if (victim)
        async__event_raise(&victim->sleeper.event, WAITER_DEADLOCKED);
}

static async_future *remedy(struct graph *graph)
{
    meet_needs(graph, GENEROUSLY);
    if (let_one_overflow(graph) || have_one_fired(graph))
        return NULL;
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        const struct vertex *vertex = vertex_at(graph, number);
        if (vertex->sort == EXECUTOR && !((async_executor *)vertex->subject)->ordered &&
            on_cycle(graph, number, GENEROUSLY))
            return rescue_tasks(graph, vertex);
    }
    meet_needs(graph, STRICTLY);
    for (size_t number = 1; number <= graph->vertices.count; number++) {
        const struct vertex *vertex = vertex_at(graph, number);
        if (vertex->sort == EXECUTOR && on_cycle(graph, number, STRICTLY)) {
            fail_one_wait(graph, vertex->subject);
            break;
        }
    }
    return NULL;
}

async_future *async__graph_resolve(struct waiter *waiters)
{
    /* A graph of the usual size needs no memory, of which there may be none. */
    static struct vertex vertices[USUAL_VERTICES];
    static struct edge edges[2 * USUAL_VERTICES];
    static struct map_entry numbers[2 * USUAL_VERTICES];
    memset(numbers, 0, sizeof numbers);
    struct graph graph = {.vertices = {vertices, 0, USUAL_VERTICES, true},
                          .edges = {edges, 0, 2 * USUAL_VERTICES, true},
                          .numbers = {numbers, 0, 2 * USUAL_VERTICES, true}};
    build(&graph, waiters);
    async_future *doomed = graph.incomplete ? NULL : remedy(&graph);
    for (size_t number = 1; number <= graph.vertices.count; number++)
        if (vertex_at(&graph, number)->pinned)
            future_unpin(vertex_at(&graph, number)->subject);
    free(graph.vertices.lent ? NULL : graph.vertices.items);
    free(graph.edges.lent ? NULL : graph.edges.items);
    free(graph.numbers.lent ? NULL : graph.numbers.entries);
    return doomed;
}
