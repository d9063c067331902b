#include "plan.h"

#include <stddef.h>

/*
 * A large young generation, paged in beforehand, and a collector with cheap barriers. Conditional
 * card marks keep workers off each other's cache lines, which halves the cost of a fork; for calls
 * from outside ForkJoinPool also runs with plain ones.
 */
#define JVM_OPTIONS                                                                      \
    " -XX:+UseParallelGC -Xms640m -Xmx1g -Xmn512m -Xss16m -XX:+UseTransparentHugePages " \
    "-XX:+AlwaysPreTouch -XX:+UseCondCardMark "
#define JAVA "java" JVM_OPTIONS
#define JAVA_25 "./java25" JVM_OPTIONS
#define JDK(class) "jdk.args", JAVA "@jdk.args Main peer=" class
#define JDK_25(class) "jdk25.args", JAVA_25 "@jdk.args Main peer=" class
#define VIRTUAL "jdk25.args", JAVA_25 "@jdk25.args Main peer=VirtualPeer"
#define PLAIN_CARDS "jdk.args", JAVA "-XX:-UseCondCardMark @jdk.args Main peer=ForkJoinPeer"
#define PLAIN_CARDS_25 "jdk25.args", JAVA_25 "-XX:-UseCondCardMark @jdk.args Main peer=ForkJoinPeer"
#define SPRING "spring.args", JAVA "@spring.args Main peer=SpringPeer"
#define NATIVE(program) program, "./" program

#define CALLS "fire roundtrip latency fanout"
#define RESTS " paced idle"
#define FORKS " fib queens tree sort"
#define NESTED " crawl crawl-held scatter countdown pool-fib pool-fib-threads"
#define CANCEL " void-members future-members cancelled-members descriptors"
#define POLICIES \
    "beside few-keys text-keys distinct-keys live-keys priorities back-off back-off-burst"

/* clang-format off */
const struct rival rivals[] = {
    {OURS,          "asyncgen",           NULL},
    {"spring",      "Spring @Async",      "libspring-context-java"},
    {"threadpool",  "ThreadPoolExecutor", "default-jdk-headless"},
    {"forkjoin",    "ForkJoinPool",       "default-jdk-headless"},
    {"completable", "CompletableFuture",  "default-jdk-headless"},
    {"forkjoin25",  "ForkJoinPool, 25",   "JDK 25"},
    {"completable25", "CompletableFuture, 25", "JDK 25"},
    {"virtual",     "Virtual threads, 25", "JDK 25"},
    {"tbb",         "oneTBB",             "libtbb-dev"},
    {"glib",        "GLib",               "libglib2.0-dev"},
    {"libuv",       "libuv",              "libuv1-dev"},
    {FLOOR,         "Floor",              NULL},
    {0},
};

const struct entrant entrants[] = {
    {OURS,          "",                NATIVE("stubs"),
     CALLS RESTS FORKS NESTED CANCEL " sweep chain timers cancels queued kept timed traced", false},
    {OURS,          "",                NATIVE("policies"),     POLICIES,                 false},
    {OURS,          "",                NATIVE("generator"),    "generate",               false},
    {"spring",      "array",           SPRING,                 CALLS,                    false},
    {"spring",      "linked",          SPRING,                 CALLS,                    false},
    {"spring",      "transfer",        SPRING,                 CALLS,                    true},
    {"threadpool",  "array",           JDK("PoolPeer"),        CALLS,                    false},
    {"threadpool",  "linked",          JDK("PoolPeer"),        CALLS,                    false},
    {"threadpool",  "transfer",        JDK("PoolPeer"),        CALLS,                    true},
    {"forkjoin",    "",                JDK("ForkJoinPeer"),    CALLS FORKS,              true},
    {"forkjoin",    "plain-cards",     PLAIN_CARDS,            "fire fanout",            true},
    {"completable", "",                JDK("CompletablePeer"), "roundtrip fanout chain", true},
    {"forkjoin25",  "",                JDK_25("ForkJoinPeer"), CALLS FORKS,              true},
    {"forkjoin25",  "plain-cards",     PLAIN_CARDS_25,         "fire fanout",            true},
    {"completable25", "",           JDK_25("CompletablePeer"), "roundtrip fanout chain", true},
    {"virtual",     "",                VIRTUAL,                CALLS,                    true},
    {"tbb",         "enqueue",         NATIVE("tbb"),          CALLS RESTS,              true},
    {"tbb",         "spawn",           NATIVE("tbb"),          CALLS,                    true},
    {"tbb",         "task_group",      NATIVE("tbb"),          FORKS,                    true},
    {"tbb",         "parallel_invoke", NATIVE("tbb"),          FORKS,                    true},
    {"glib",        "",                NATIVE("glib"),         CALLS RESTS " sweep",     true},
    {"libuv",       "",                NATIVE("libuv"),        CALLS RESTS,              true},
    {FLOOR,         "ring",            NATIVE("floor"),        "fire",                   true},
    {FLOOR,         "cache-line",      NATIVE("floor"),        "roundtrip",              true},
    {FLOOR,         "plain-call",      NATIVE("floor"),        FORKS,                    true},
    {FLOOR,         "futex",           NATIVE("floor"),        "paced",                  true},
    {0},
};

/* A sample is a quarter of a second of calls, and at least 500. */
#define POINT(arrivals, micros, thousands) \
    {#arrivals "-" #micros "us-" #thousands "k", "sweep", \
     #thousands ",000 calls a second, " #arrivals ", with bodies of " #micros " µs", \
     "% of a core", "sweep", (thousands) < 2 ? 500 : (thousands) * 250L, \
     "workers=8 millis=0 payload=request arrivals=" #arrivals " body=" #micros "000 rate=" #thousands "000", \
     "glib", QUIET, 0}
#define SWEEP(arrivals, micros) \
    POINT(arrivals, micros, 1),  POINT(arrivals, micros, 3),   POINT(arrivals, micros, 6), \
    POINT(arrivals, micros, 10), POINT(arrivals, micros, 30),  POINT(arrivals, micros, 60), \
    POINT(arrivals, micros, 100), POINT(arrivals, micros, 300)

const struct workload workloads[] = {
    {"fire", "speed", "A million void calls to 1 worker",
     "ns a call", "fire", 1000000, "workers=1", NULL, QUIET, 0},
    {"fire2", "speed", "A million void calls to 2 workers",
     "ns a call", "fire", 1000000, "workers=2", NULL, QUIET, 0},
    {"roundtrip", "speed", "Submit, wait, repeat",
     "ns a call", "roundtrip", 2000, "workers=1", NULL, QUIET, 0},
    {"fanout", "speed", "10,000 futures on 2 workers, then join all",
     "ns a call", "fanout", 10000, "workers=2", NULL, QUIET, 0},
    {"chain", "speed", "Attach and run 1,000 inline stages",
     "ns a stage", "chain", 1000, "workers=1", NULL, QUIET, 0},
    {"fib", "speed", "fib(32) with no cutoff on 2 workers",
     "ns a fork", "fib", 32, "workers=2", NULL, QUIET, 0},

    {"queens", "forks", "Count the ways to place 11 queens, on 2 workers",
     "ms", "queens", 11, "workers=2", NULL, QUIET, 0},
    {"tree", "forks", "Count the nodes of an unbalanced tree, on 2 workers",
     "ms", "tree", 2000, "workers=2", NULL, QUIET, 0},
    {"sort", "forks", "Sort a million numbers by merging, on 2 workers",
     "ms", "sort", 1000000, "workers=2", NULL, QUIET, 0},

    SWEEP(even, 2), SWEEP(poisson, 2), SWEEP(even, 100), SWEEP(poisson, 100),

    {"paced", "footprint", "One call a millisecond",
     "µs of CPU a call", "paced", 200, "workers=1", NULL, QUIET, 0},
    {"idle", "footprint", "8 workers with nothing to do",
     "µs of CPU a second", "idle", 300, "workers=8 millis=0", "", QUIET, 3},
    {"queued", "footprint", "A million queued two-word calls",
     "bytes a call", "queued", 1000000, "workers=1 millis=0 capacity=unbounded", "", QUIET, 3},
    {"kept", "footprint", "Their memory, a second after they have run",
     "% still resident", "kept", 1000000, "workers=1 millis=0 capacity=unbounded", "", QUIET, 3},

    {"crowd", "collapse", "8 producers into 8 workers",
     "ns a call", "fire", 400000, "workers=8 producers=8", "threadpool", QUIET, 0},
    {"pool8-fire", "collapse", "fire on the default 8 workers",
     "ns a call", "fire", 200000, "workers=8", "threadpool", QUIET, 0},
    {"pool8-roundtrip", "collapse", "roundtrip on the default 8 workers",
     "ns a call", "roundtrip", 2000, "workers=8", "threadpool", QUIET, 0},
    {"full", "collapse", "A producer held at a full queue of 64 slower calls",
     "ns a call", "fire", 50000, "workers=1 capacity=64 payload=slow", "threadpool", QUIET, 0},
    {"one-core-fire", "collapse", "fire2 on one core",
     "ns a call", "fire", 200000, "workers=2", "threadpool", ONE_CORE, 0},
    {"one-core-roundtrip", "collapse", "roundtrip on one core",
     "ns a call", "roundtrip", 2000, "workers=1", "threadpool", ONE_CORE, 0},
    {"neighbour-fire", "collapse", "fire2 beside a process that spins",
     "ns a call", "fire", 200000, "workers=2", "threadpool", BUSY_NEIGHBOUR, 0},
    {"neighbour-roundtrip", "collapse", "roundtrip beside a process that spins",
     "ns a call", "roundtrip", 500, "workers=1", "threadpool", BUSY_NEIGHBOUR, 0},
    {"string", "collapse", "fire with a copied string of 40 bytes",
     "ns a call", "fire", 200000, "workers=1 payload=text", "threadpool", QUIET, 0},
    {"block", "collapse", "fire with a copied argument of 4 KB",
     "ns a call", "fire", 50000, "workers=1 payload=block", "threadpool", QUIET, 0},
    {"p99", "collapse", "The 99th percentile of roundtrip",
     "ns", "latency", 5000, "workers=1", "threadpool", QUIET, 0},

    {"crawl", "nested", "A crawl of two million calls, each making two more",
     "ns a call", "crawl", 2097151, "workers=8", "", QUIET, 0},
    {"crawl-unbounded", "nested", "crawl with an unbounded queue",
     "ns a call", "crawl", 2097151, "workers=8 capacity=unbounded", "", QUIET, 0},
    {"crawl-held", "nested", "The crawl while one of the 8 workers sits in read()",
     "ns a call", "crawl-held", 2097151, "workers=8", "", QUIET, 0},
    {"crawl-held-unbounded", "nested", "crawl-held with an unbounded queue",
     "ns a call", "crawl-held", 2097151, "workers=8 capacity=unbounded", "", QUIET, 0},
    {"scatter", "nested", "One body submits a million calls and waits with async_all",
     "ns a call", "scatter", 1000000, "workers=8", "", QUIET, 0},
    {"scatter-unbounded", "nested", "scatter with an unbounded queue",
     "ns a call", "scatter", 1000000, "workers=8 capacity=unbounded", "", QUIET, 0},
    {"scatter8", "nested", "8 bodies submit 250,000 calls each and wait with async_all",
     "ns a call", "scatter", 2000000, "workers=8 producers=8", "", QUIET, 0},
    {"scatter8-unbounded", "nested", "scatter8 with an unbounded queue",
     "ns a call", "scatter", 2000000, "workers=8 producers=8 capacity=unbounded", "", QUIET, 0},
    {"countdown8", "nested", "8 bodies submit 250,000 calls each and wait on countdowns",
     "ns a call", "countdown", 2000000, "workers=8 producers=8", "", QUIET, 0},
    {"countdown8-unbounded", "nested", "countdown8 with an unbounded queue",
     "ns a call", "countdown", 2000000, "workers=8 producers=8 capacity=unbounded", "", QUIET, 0},
    {"pool-fib", "nested", "fib(22) with f_async and async_take on a plain pool of 8",
     "ns a call", "pool-fib", 22, "workers=8", "", QUIET, 0},
    {"pool-fib-threads", "nested", "The most threads that pool-fib has alive at once",
     "threads", "pool-fib-threads", 22, "workers=8 millis=0", "", QUIET, 3},

    {"unscoped", "cancel", "10,000 calls with futures, in no scope",
     "ns a call", "fanout", 10000, "workers=1", "", QUIET, 0},
    {"member-void", "cancel", "10,000 void calls in a scope",
     "ns a call", "void-members", 10000, "workers=1", "", QUIET, 0},
    {"member-future", "cancel", "10,000 calls with futures in a scope",
     "ns a call", "future-members", 10000, "workers=1", "", QUIET, 0},
    {"members-100k", "cancel", "A scope of 100,000 members that run",
     "ns a call", "void-members", 100000, "workers=1", "", QUIET, 0},
    {"members-1m", "cancel", "A scope of a million members that run",
     "ns a call", "void-members", 1000000, "workers=1", "", QUIET, 3},
    {"cancelled-100k", "cancel", "A scope of 100,000 queued members, cancelled",
     "ns a call", "cancelled-members", 100000, "workers=1 capacity=unbounded", "", QUIET, 0},
    {"cancelled-1m", "cancel", "A scope of a million queued members, cancelled",
     "ns a call", "cancelled-members", 1000000, "workers=1 capacity=unbounded", "", QUIET, 3},
    {"descriptors", "cancel", "10,000 descriptors held by async_readable",
     "µs of CPU a second", "descriptors", 10000, "workers=1 millis=0", "", QUIET, 3},

    {"no-policy", "policies", "A million void calls in a program that has no policy",
     "ns a call", "fire", 1000000, "workers=1", "spring", QUIET, 0},
    {"beside-policy", "policies", "The same, on an executor whose other functions have policies",
     "ns a call", "beside", 1000000, "workers=1", "", QUIET, 0},
    {"keyed-few", "policies", "A million calls with 16 integer keys",
     "ns a call", "few-keys", 1000000, "workers=1", "", QUIET, 0},
    {"keyed-text", "policies", "A million calls with 16 string keys",
     "ns a call", "text-keys", 1000000, "workers=1", "", QUIET, 0},
    {"keyed-distinct", "policies", "A million calls, each with a key of its own",
     "ns a call", "distinct-keys", 1000000, "workers=1", "", QUIET, 0},
    {"prioritised", "policies", "A million calls with 8 priorities",
     "ns a call", "priorities", 1000000, "workers=1", "", QUIET, 0},
    {"keys-100k", "policies", "100,000 distinct keys in use at once",
     "ns a call", "live-keys", 100000, "workers=1 capacity=unbounded", "", QUIET, 0},
    {"keys-1m", "policies", "A million distinct keys in use at once",
     "ns a call", "live-keys", 1000000, "workers=1 capacity=unbounded", "", QUIET, 3},
    {"back-off", "policies", "A million calls in back-off, made 1,000 at a time",
     "bytes a call", "back-off", 1000000, "workers=1 millis=0 capacity=unbounded", "", QUIET, 1},
    {"back-off-burst", "policies", "A million calls in back-off, all queued before the first fails",
     "bytes a call", "back-off-burst", 1000000, "workers=1 millis=0 capacity=unbounded", "", QUIET, 1},

    {"calls-1m", "scaling", "A million calls",
     "ns a call", "fire", 1000000, "workers=1", "", QUIET, 0},
    {"calls-10m", "scaling", "Ten million calls",
     "ns a call", "fire", 10000000, "workers=1", "", QUIET, 3},
    {"stages-100k", "scaling", "A chain of 100,000 stages",
     "ns a stage", "chain", 100000, "workers=1", "", QUIET, 0},
    {"stages-1m", "scaling", "A chain of a million stages",
     "ns a stage", "chain", 1000000, "workers=1", "", QUIET, 3},
    {"timers-100k", "scaling", "100,000 timers set and run",
     "ns of CPU a timer", "timers", 100000, "workers=1", "", QUIET, 0},
    {"timers-1m", "scaling", "A million timers set and run",
     "ns of CPU a timer", "timers", 1000000, "workers=1", "", QUIET, 3},
    {"cancels-100k", "scaling", "100,000 timers set and cancelled",
     "ns a timer", "cancels", 100000, "workers=1", "", QUIET, 0},
    {"cancels-1m", "scaling", "A million timers set and cancelled",
     "ns a timer", "cancels", 1000000, "workers=1", "", QUIET, 3},

    {"unobserved", "observing", "100,000 calls with timing and tracing off",
     "ns a call", "fire", 100000, "workers=1", "", QUIET, 0},
    {"timing", "observing", "The same with timing on",
     "ns a call", "timed", 100000, "workers=1", "", QUIET, 0},
    {"tracing", "observing", "The same with tracing on",
     "ns a call", "traced", 100000, "workers=1", "", QUIET, 0},

    {"generate-1k", "generator", "Generate 1,000 functions",
     "ms", "generate", 1000, "", "", QUIET, 3},
    {"generate-10k", "generator", "Generate 10,000 functions",
     "ms", "generate", 10000, "", "", QUIET, 3},
    {0},
};

/* "About ten times the time" allows half as much again; n log n adds a fifth at these sizes. */
#define LINEAR 1.5
#define N_LOG_N (LINEAR * 1.2)
/* Two processes that do the same work can differ by a tenth. */
#define NO_SLOWER 1.1

const struct target targets[] = {
    {"fire",                TIMES_AS_FAST,  2,           "forkjoin",    NULL,                   NULL},
    {"fire",                TIMES_AS_FAST,  15,          "spring",      NULL,                   NULL},
    {"fire",                TIMES_AS_FAST,  3,           "threadpool",  NULL,                   NULL},
    {"fire2",               TIMES_AS_FAST,  2,           "forkjoin",    NULL,                   NULL},
    {"roundtrip",           TIMES_AS_FAST,  4,           "tbb",         NULL,                   NULL},
    {"roundtrip",           TIMES_AS_FAST,  25,          "threadpool",  NULL,                   NULL},
    {"fanout",              TIMES_AS_FAST,  2,           "forkjoin",    NULL,                   NULL},
    {"fanout",              TIMES_AS_FAST,  3,           "threadpool",  NULL,                   NULL},
    {"chain",               TIMES_AS_FAST,  1.2,         "completable", NULL,                   NULL},
    {"fib",                 TIMES_AS_FAST,  3,           "forkjoin",    NULL,                   NULL},
    {"fib",                 ONLY_REPORTED,  0,           FLOOR,         NULL,                   NULL},
    {"queens",              TIMES_AS_FAST,  1,           "forkjoin",    NULL,                   NULL},
    {"queens",              TIMES_AS_FAST,  1,           "tbb",         NULL,                   NULL},
    {"tree",                TIMES_AS_FAST,  1,           "forkjoin",    NULL,                   NULL},
    {"tree",                TIMES_AS_FAST,  1,           "tbb",         NULL,                   NULL},
    {"sort",                TIMES_AS_FAST,  1,           "forkjoin",    NULL,                   NULL},
    {"sort",                TIMES_AS_FAST,  1,           "tbb",         NULL,                   NULL},
    {"paced",               TIMES_THE_COST, 1.25,        FLOOR,         NULL,                   NULL},
    {"idle",                AT_MOST,        10,          NULL,          NULL,                   NULL},
    {"queued",              AT_MOST,        96,          NULL,          NULL,                   NULL},
    {"kept",                AT_MOST,        10,          NULL,          NULL,                   NULL},
    {"crowd",               TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"pool8-fire",          TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"pool8-roundtrip",     TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"full",                TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"one-core-fire",       TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"one-core-roundtrip",  TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"neighbour-fire",      TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"neighbour-roundtrip", TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"string",              TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"block",               TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"p99",                 TIMES_AS_FAST,  1,           "threadpool",  NULL,                   NULL},
    {"crawl",               TIMES_THE_COST, 3,           NULL,          "crawl-unbounded",      NULL},
    {"crawl-held",          TIMES_THE_COST, 3,           NULL,          "crawl-held-unbounded", NULL},
    {"scatter",             TIMES_THE_COST, 3,           NULL,          "scatter-unbounded",    NULL},
    {"scatter8",            TIMES_THE_COST, 3,           NULL,          "scatter8-unbounded",   NULL},
    {"countdown8",          TIMES_THE_COST, 3,           NULL,          "countdown8-unbounded", NULL},
    {"member-void",         TIMES_THE_COST, 2,           NULL,          "unscoped",             NULL},
    {"member-future",       TIMES_THE_COST, 2,           NULL,          "unscoped",             NULL},
    {"members-1m",          TIMES_THE_COST, LINEAR,      NULL,          "members-100k",         NULL},
    {"cancelled-1m",        TIMES_THE_COST, LINEAR,      NULL,          "cancelled-100k",       NULL},
    {"descriptors",         AT_MOST,        10,          NULL,          NULL,                   NULL},
    {"no-policy",           TIMES_AS_FAST,  15,          "spring",      NULL,                   NULL},
    {"beside-policy",       TIMES_THE_COST, NO_SLOWER,   NULL,          "no-policy",            NULL},
    {"beside-policy",       TIMES_AS_FAST,  1,           "spring",      "no-policy",            NULL},
    {"keyed-few",           TIMES_THE_COST, 8,           NULL,          "no-policy",            NULL},
    {"keyed-few",           TIMES_AS_FAST,  1,           "spring",      "no-policy",            NULL},
    {"keyed-text",          TIMES_THE_COST, 8,           NULL,          "no-policy",            NULL},
    {"keyed-text",          TIMES_AS_FAST,  1,           "spring",      "no-policy",            NULL},
    {"keyed-distinct",      TIMES_THE_COST, 8,           NULL,          "no-policy",            NULL},
    {"keyed-distinct",      TIMES_AS_FAST,  1,           "spring",      "no-policy",            NULL},
    {"prioritised",         TIMES_THE_COST, 8,           NULL,          "no-policy",            NULL},
    {"prioritised",         TIMES_AS_FAST,  1,           "spring",      "no-policy",            NULL},
    {"keys-1m",             TIMES_THE_COST, LINEAR,      NULL,          "keys-100k",            NULL},
    {"back-off",            AT_MOST,        200,         NULL,          NULL,                   NULL},
    {"back-off-burst",      AT_MOST,        200,         NULL,          NULL,                   NULL},
    {"calls-10m",           TIMES_THE_COST, LINEAR,      NULL,          "calls-1m",             NULL},
    {"stages-1m",           TIMES_THE_COST, LINEAR,      NULL,          "stages-100k",          NULL},
    {"timers-1m",           TIMES_THE_COST, N_LOG_N,     NULL,          "timers-100k",          NULL},
    {"cancels-1m",          TIMES_THE_COST, N_LOG_N,     NULL,          "cancels-100k",         NULL},
    {"timing",              ONLY_REPORTED,  0,           NULL,          "unobserved",           NULL},
    {"tracing",             ONLY_REPORTED,  0,           NULL,          "unobserved",           NULL},
    {"generate-1k",         AT_MOST,        1000,        NULL,          NULL,                   NULL},
    {"generate-10k",        TIMES_THE_COST, 10 * LINEAR, NULL,          "generate-1k",          NULL},
    {0},
};
/* clang-format on */
