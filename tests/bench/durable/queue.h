/* What a durable queue written in C gives to the jobs. A failure ends the program. */
#ifndef BENCH_DURABLE_QUEUE_H
#define BENCH_DURABLE_QUEUE_H

enum {
    PAYLOAD_BYTES = 100,
    THREADS_A_WORKER = 2,
    MOST_PRODUCERS = 16,
    SLEEP_MILLIS = 50
};

/* A call's argument, which is its number with leading zeros. */
struct payload {
    char text[PAYLOAD_BYTES + 1];
};
struct payload payload_of(long number);

struct queue {
    /* In a worker process: calls note_ready, and runs calls until SIGTERM. */
    void (*serve)(const char *variant);

    /* The rest are for the producer process. */
    void (*open)(long producers);
    /* Stores the calls numbered from `first` as one batch. Each thread has its own `producer`. */
    void (*put)(long producer, long first, long count);
    /* Once every call has ended, waits until the store has recorded that. NULL if it has by then.
     */
    void (*await_recorded)(void);

    /* These are NULL for a queue that does not enter the jobs that need them. */
    void (*put_sleepers)(long first, long count);
    void (*round_trip)(long number);
    long (*count_waiting)(void);
};
extern const struct queue queue;

#endif
