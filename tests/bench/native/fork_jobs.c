#include "fork_jobs.h"

#include "jobs.h"

static double millis_since(int64_t start)
{
    return ns_each(start, 1000000);
}

double job_queens(const struct options *options)
{
    static const long solutions[MOST_QUEENS + 1] = {1,  1,   0,   0,    2,     10,    4,     40,
                                                    92, 352, 724, 2680, 14200, 73712, 365596};
    NEED(peer.queens);
    if (options->size > MOST_QUEENS)
        die("a board holds at most %d queens", MOST_QUEENS);
    int64_t start = wall_ns();
    long found = peer.queens((int)options->size);
    double cost = millis_since(start);
    expect("the number of solutions", found, solutions[options->size]);
    return cost;
}

double job_tree(const struct options *options)
{
    static long nodes;
    NEED(peer.tree);
    if (!nodes)
        nodes = tree_plainly(0, 0, options->size);
    int64_t start = wall_ns();
    long found = peer.tree(options->size);
    double cost = millis_since(start);
    expect("the number of nodes", found, nodes);
    return cost;
}

double job_sort(const struct options *options)
{
    static struct stretch whole;
    NEED(peer.sort);
    long size = options->size, sum = 0;
    if (!whole.count)
        whole = (struct stretch){allocate(size, sizeof(int32_t)), allocate(size, sizeof(int32_t)),
                                 size};
    for (long i = 0; i < size; i++)
        sum += whole.numbers[i] = (int32_t)(scramble((uint64_t)i) >> 33);
    int64_t start = wall_ns();
    peer.sort(whole);
    double cost = millis_since(start);
    for (long i = 0; i < size; i++) {
        if (i > 0 && whole.numbers[i - 1] > whole.numbers[i])
            die("number %ld is out of order", i);
        sum -= whole.numbers[i];
    }
    expect("the change in the numbers' sum", sum, 0);
    return cost;
}
