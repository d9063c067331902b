/* The plan of `make bench-durable`. */
#include "../driver/plan.h"

#include <stddef.h>

#define PG "postgresql"
#define STUBS(store) "./with-store " store " ../stubs"
#define BEANSTALK "./with-store beanstalkd ../beanstalk"
#define BULLMQ "./with-store redis node ../bullmq.js"

#define RATES "singly batches"
#define RESTS " idle wake wake-p99"
#define ALL RATES RESTS " roundtrip store run sleep"

/* clang-format off */
const struct rival rivals[] = {
    {OURS,         "asyncgen, SQLite",     NULL},
    {PG,           "asyncgen, PostgreSQL", "postgresql"},
    {"beanstalkd", "beanstalkd",           "beanstalkd"},
    {"bullmq",     "BullMQ",               "make deps-bench"},
    {0},
};

const struct entrant entrants[] = {
    {OURS,         "",                "stubs",      STUBS("sqlite"), ALL,                      false},
    {PG,           "",                PG,           STUBS(PG),       ALL,                      false},
    {"beanstalkd", "delete",          "beanstalkd", BEANSTALK,       RATES RESTS,              false},
    {"beanstalkd", "bury",            "beanstalkd", BEANSTALK,       RATES,                    false},
    {"bullmq",     "concurrency-2",   "bullmq",     BULLMQ,          RATES RESTS " roundtrip", false},
    {"bullmq",     "concurrency-16",  "bullmq",     BULLMQ,          RATES,                    false},
    {"bullmq",     "concurrency-200", "bullmq",     BULLMQ,          RATES,                    false},
    {0},
};

const struct workload workloads[] = {
    {"singly", "rates", "1,000 calls, each stored before the next is made",
     "µs a call", "singly", 1000, "millis=400", NULL, QUIET, 0},
    {"batches", "rates", "5,000 calls in batches of 100",
     "µs a call", "batches", 5000, "millis=400", NULL, QUIET, 0},
    {"threads", "rates", "2,000 calls, made singly by 16 producer threads",
     "µs a call", "singly", 2000, "millis=400 producers=16", NULL, QUIET, 0},
    {"roundtrip", "rates", "Submit, wait for the result, repeat",
     "µs a call", "roundtrip", 200, "millis=400", NULL, QUIET, 0},

    {"store-1k", "backlog", "Storing batches of 100 behind 1,000 waiting calls",
     "µs a call", "store", 1000, "millis=700", NULL, QUIET, 0},
    {"store-1m", "backlog", "Storing batches of 100 behind a million waiting calls",
     "µs a call", "store", 1000000, "millis=700", NULL, BESIDE_PREVIOUS, 0},
    {"run-1k", "backlog", "Running calls with 1,000 more waiting behind them",
     "µs a call", "run", 1000, "millis=700", NULL, QUIET, 0},
    {"run-1m", "backlog", "Running calls with a million more waiting behind them",
     "µs a call", "run", 1000000, "millis=700", NULL, BESIDE_PREVIOUS, 0},

    {"idle", "rest", "A worker process with nothing to do",
     "µs of CPU a second", "idle", 1500, "millis=0", NULL, QUIET, 3},
    {"wake", "rest", "The median time from a submit until an idle worker starts the call",
     "µs", "wake", 25, "millis=0", NULL, QUIET, 0},
    {"wake-p99", "rest", "The 99th percentile of that time",
     "µs", "wake-p99", 100, "millis=0", NULL, QUIET, 0},

    {"fleet-1", "fleet", "Bodies that sleep 50 ms, on 1 worker process",
     "µs a call", "sleep", 1000, "millis=0 workers=1", NULL, QUIET, 3},
    {"fleet-16", "fleet", "Bodies that sleep 50 ms, on 16 worker processes",
     "µs a call", "sleep", 1000, "millis=0 workers=16", NULL, BESIDE_PREVIOUS, 3},
    {0},
};

/* A rate that is a fifth lower is a cost that is a quarter higher. */
#define WITHIN_A_FIFTH 1.25
/* "No measurable CPU" is taken as a thousandth of a core, the least that `top` shows. */
#define NO_CPU 1000

const struct target targets[] = {
    {"singly",   TIMES_AS_FAST,  2,              "bullmq",     NULL,       NULL},
    {"batches",  TIMES_AS_FAST,  8,              "bullmq",     NULL,       NULL},
    {"threads",  TIMES_AS_FAST,  1,              "beanstalkd", NULL,       NULL},
    {"store-1m", TIMES_THE_COST, WITHIN_A_FIFTH, NULL,         "store-1k", NULL},
    {"run-1m",   TIMES_THE_COST, WITHIN_A_FIFTH, NULL,         "run-1k",   NULL},
    {"idle",     AT_MOST,        NO_CPU,         NULL,         NULL,       NULL},
    {"wake",     AT_MOST,        5000,           NULL,         NULL,       NULL},
    {"wake-p99", AT_MOST,        5000,           NULL,         NULL,       NULL},
    {"singly",   TIMES_AS_FAST,  1.2,            "bullmq",     NULL,       PG},
    {"batches",  TIMES_AS_FAST,  6,              "bullmq",     NULL,       PG},
    {"store-1m", TIMES_THE_COST, WITHIN_A_FIFTH, NULL,         "store-1k", PG},
    {"run-1m",   TIMES_THE_COST, WITHIN_A_FIFTH, NULL,         "run-1k",   PG},
    {"idle",     AT_MOST,        NO_CPU,         NULL,         NULL,       PG},
    {"wake",     AT_MOST,        5000,           NULL,         NULL,       PG},
    {"wake-p99", AT_MOST,        5000,           NULL,         NULL,       PG},
    {"fleet-16", TIMES_AS_FAST,  12,             NULL,         "fleet-1",  PG},
    {0},
};
/* clang-format on */
