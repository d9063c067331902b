// oneTBB. Calls go to an arena of their own, and the caller waits outside it, so that only workers
// run them. The variants are
//   enqueue          task_arena::enqueue
//   spawn            task_group::run, from a slot of the arena that is kept for the caller
//   task_group       forks with a task_group
//   parallel_invoke  forks with parallel_invoke
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <numeric>
#include <string>
#include <vector>

extern "C" {
#include "../native/peer.h"
}

namespace
{

struct Pool {
    explicit Pool(const options &chosen)
        : spawns(chosen.variant == std::string("spawn")),
          invokes(chosen.variant == std::string("parallel_invoke")),
          limit(tbb::global_control::max_allowed_parallelism, size_t(chosen.workers) + 1),
          arena(int(chosen.workers) + spawns, spawns), answers(size_t(chosen.size))
    {
    }

    bool spawns, invokes;
    tbb::global_control limit;
    tbb::task_arena arena;
    tbb::task_group_context context; // shared, which saves making one for each fork
    tbb::task_group group;
    std::vector<long> answers;
};

Pool *pool;

void start(const options *chosen)
{
    pool = new Pool(*chosen);
}

// Submits body(first) to body(first + count - 1) as members of the group.
template <typename Body> void submit(long first, long count, Body body)
{
    if (pool->spawns) {
        pool->arena.execute([=] {
            for (long i = first; i < first + count; i++)
                pool->group.run([=] { body(i); });
        });
        return;
    }
    for (long i = first; i < first + count; i++)
        pool->arena.enqueue(pool->group.defer([=] { body(i); }));
}

void fire(long first, long count)
{
    if (pool->spawns) {
        submit(first, count, [](long i) { tally(i); });
        return;
    }
    for (long i = first; i < first + count; i++)
        pool->arena.enqueue([=] { tally(i); });
}

void reap()
{
    pool->group.wait();
}

long roundtrip(long value)
{
    long result = 0;
    submit(value, 1, [&](long i) { result = answer(i); });
    reap();
    return result;
}

long fanout(long count)
{
    long *answers = pool->answers.data();
    submit(0, count, [=](long i) { answers[i] = answer(i); });
    reap();
    return std::accumulate(answers, answers + count, 0L);
}

template <bool invokes, typename Left, typename Right> void fork_and_join(Left left, Right right)
{
    if constexpr (invokes) {
        tbb::parallel_invoke(left, right, pool->context);
    } else {
        tbb::task_group group;
        group.run(left);
        right();
        group.wait();
    }
}

template <bool invokes, typename Left, typename Right> long forked_sum(Left left, Right right)
{
    long a = 0;
    long b = 0;
    fork_and_join<invokes>([&] { a = left(); }, [&] { b = right(); });
    return a + b;
}

template <bool invokes> long fib(int n)
{
    if (n < 2)
        return n;
    fib_mark(n);
    return forked_sum<invokes>([&] { return fib<invokes>(n - 1); },
                               [&] { return fib<invokes>(n - 2); });
}

template <bool invokes> long queens(board placed, int first, int count)
{
    if (count > 1)
        return forked_sum<invokes>(
            [&] { return queens<invokes>(placed, first, count / 2); },
            [&] { return queens<invokes>(placed, first + count / 2, count - count / 2); });
    if (!place_queen(&placed, first))
        return 0;
    return placed.rows == placed.size ? 1 : queens<invokes>(placed, 0, placed.size);
}

template <bool invokes> long tree(uint64_t parent, long first, long count)
{
    if (count > 1)
        return forked_sum<invokes>(
            [&] { return tree<invokes>(parent, first, count / 2); },
            [&] { return tree<invokes>(parent, first + count / 2, count - count / 2); });
    uint64_t node = tree_child(parent, first);
    long children = tree_children(node);
    return 1 + (children ? tree<invokes>(node, 0, children) : 0);
}

template <bool invokes> long sort(stretch whole)
{
    if (whole.count < FORKED_SORT) {
        sort_plainly(whole);
        return 0;
    }
    fork_and_join<invokes>([&] { sort<invokes>(first_half(whole)); },
                           [&] { sort<invokes>(second_half(whole)); });
    merge_halves(whole);
    return 0;
}

// Runs whichever form of a job the variant names.
template <typename Job, typename... Arguments>
long on_workers(Job invoking, Job grouping, Arguments... arguments)
{
    long result = 0;
    submit(0, 1, [&](long) { result = (pool->invokes ? invoking : grouping)(arguments...); });
    reap();
    return result;
}

long fib_on_workers(int n)
{
    return on_workers(fib<true>, fib<false>, n);
}

long queens_on_workers(int size)
{
    return on_workers(queens<true>, queens<false>, board{int8_t(size), 0, {}}, 0, size);
}

long tree_on_workers(long children)
{
    return on_workers(tree<true>, tree<false>, uint64_t(0), 0L, children);
}

void sort_on_workers(stretch whole)
{
    on_workers(sort<true>, sort<false>, whole);
}

} // namespace

const struct peer peer = {start,
                          fire,
                          reap,
                          roundtrip,
                          fanout,
                          fib_on_workers,
                          queens_on_workers,
                          tree_on_workers,
                          sort_on_workers,
                          nullptr};
