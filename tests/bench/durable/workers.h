/* The worker processes, which tell the producer about their calls through shared memory. */
#ifndef BENCH_DURABLE_WORKERS_H
#define BENCH_DURABLE_WORKERS_H

#include <stdint.h>

/* Counted over all workers. The times are those of wall_ns. */
struct progress {
    long ended;
    long sum;              /* of the numbers of the calls that have started */
    int64_t first_started; /* the first call after set_goal */
    int64_t goal_reached;
};

/* For the producer. */
/* Runs this program again `count` times with job=serve, and waits until each is ready. */
void start_workers(long count, const char *variant);
void stop_workers(void);
int64_t workers_cpu_ns(void);
/* Call set_goal while no call is running. await_goal then waits for that many more to end. */
void set_goal(long calls);
void await_goal(void);
struct progress read_progress(void);

/* For a worker. */
void join_producer(void);
void note_ready(void);
void note_start(const char *payload);
void note_end(void);

#endif
