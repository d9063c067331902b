// oneTBB. Calls go to an arena of their own, and the caller waits outside it, so that only workers
// run them. The variants are
//   enqueue          task_arena::enqueue
//   spawn            task_group::run, from a slot of the arena that is kept for the caller
//   task_group       fib forks with a task_group
//   parallel_invoke  fib forks with parallel_invoke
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

template <bool invokes> long fib(int n)
{
    if (n < 2)
        return n;
    fib_mark(n);
    long left = 0;
    long right = 0;
    auto do_left = [&] { left = fib<invokes>(n - 1); };
    auto do_right = [&] { right = fib<invokes>(n - 2); };
    if constexpr (invokes) {
        tbb::parallel_invoke(do_left, do_right, pool->context);
    } else {
        tbb::task_group group;
        group.run(do_left);
        do_right();
        group.wait();
    }
    return left + right;
}

long fib_on_workers(int n)
{
    long result = 0;
    submit(0, 1, [&](long) { result = pool->invokes ? fib<true>(n) : fib<false>(n); });
    reap();
    return result;
}

} // namespace

const struct peer peer = {start, fire, reap, roundtrip, fanout, fib_on_workers, nullptr};
