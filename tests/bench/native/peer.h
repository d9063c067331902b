/*
 * What a C or C++ contender gives the shared jobs. Each defines `peer`, and links with main.c.
 * peers/java/Peer.java is the same for the JVM.
 */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "forks.h"
#include "system.h"
#include "tally.h"

enum {
    UNBOUNDED_CAPACITY = -1 /* capacity=unbounded, which only our side is given */
};

/* From the command line, as NAME=VALUE. */
struct options {
    const char *job;
    const char *variant;  /* which of the peer's configurations */
    const char *payload;  /* what a fired call carries: word, slow, text, block or request */
    const char *arrivals; /* of requests: even or poisson */
    long rate;            /* requests a second */
    long body;            /* nanoseconds of work in each */
    long size;            /* calls in a batch, unless the job says otherwise */
    long workers;
    long producers;
    long capacity; /* of the queue; 0 leaves it to the peer */
    long millis;   /* a sample repeats its batch for at least this long */
    long rounds;   /* 0 takes a sample for each line of the standard input */
};

/* `run` does one batch, checks it, and returns its cost. Lists end with a NULL name. */
struct job {
    const char *name;
    double (*run)(const struct options *options);
};

/* A peer leaves NULL what it cannot do. */
struct peer {
    void (*start)(const struct options *options);
    /* Has workers call tally(first) to tally(first + count - 1). Does not wait. */
    void (*fire)(long first, long count);
    /* Whatever the caller must still do for fired calls. Optional. */
    void (*reap)(void);
    /* Has a worker call answer(value), and waits for it. */
    long (*roundtrip)(long value);
    /* Submits answer(0) to answer(count - 1), then waits for each. Returns their sum. */
    long (*fanout)(long count);
    /* On the workers, with one fork and a fib_mark in each call that is not a leaf. */
    long (*fib)(int n);
    /* These run on the workers too. forks.h says how they divide their work. */
    long (*queens)(int size);
    long (*tree)(long children);
    void (*sort)(struct stretch whole);
    const struct job *own_jobs;
};

extern const struct peer peer;

/* For a job that has more than one figure. The sample gives those of its last batch. */
void add_figure(double value);

static inline long answer(long value)
{
    tally(value);
    return 2 * value + 1;
}

enum {
    BUSY_SPELL_CALLS = 1000, /* what the idle job fires, whatever its size */
    FIB_MARK = 16
};

/* Counting one level of the tree shows that none of it was folded away, and where it ran. */
static inline void fib_mark(int n)
{
    if (__builtin_expect(n == FIB_MARK, 0))
        tally(1);
}

#endif
