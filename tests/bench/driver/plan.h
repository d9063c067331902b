/* What is measured, on whom, and what must come of it. Each list ends with an entry of zeros. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include <stdbool.h>

#define OURS "asyncgen"
#define FLOOR "floor"

struct rival {
    const char *name; /* on the command line */
    const char *title;
    const char *package; /* Debian's, if it may be missing */
};

/* One configuration of a peer. The fastest of a peer's stands for it. */
struct entrant {
    const char *peer;
    const char *variant;
    const char *needs; /* a file beside the driver, without which it is skipped */
    const char *command;
    const char *jobs;
    bool unbounded; /* it cannot enter a workload that sets a capacity */
};

enum surroundings {
    QUIET,
    ONE_CORE,
    BUSY_NEIGHBOUR,
    BESIDE_PREVIOUS /* quiet, and it takes turns with the workload before it */
};

/* In every unit, less is better. */
struct workload {
    const char *name;
    const char *group;
    const char *what;
    const char *unit;
    const char *job;
    long size;
    const char *options;
    const char *peers; /* besides us; NULL is all that can do the job */
    enum surroundings surroundings;
    int most_rounds; /* for a slow and steady one; 0 is no limit */
};

enum test {
    TIMES_AS_FAST,  /* the reference divided by ours is at least the bound */
    TIMES_THE_COST, /* ours divided by the reference is at most the bound */
    AT_MOST,        /* ours is at most the bound */
    ONLY_REPORTED   /* as TIMES_THE_COST, with no bound */
};

struct target {
    const char *workload;
    enum test test;
    double bound;
    const char *peer;     /* of the reference; NULL is the subject */
    const char *baseline; /* the workload of the reference; NULL is the same */
    const char *subject;  /* who must meet it; NULL is OURS */
};

extern const struct rival rivals[];
extern const struct entrant entrants[];
extern const struct workload workloads[];
extern const struct target targets[];

/* Whether a list, separated by commas or spaces, has the word. */
bool listed(const char *list, const char *word);
/* These return NULL for an unknown name. */
const struct rival *find_rival(const char *name);
const struct workload *find_workload(const char *name);
bool enters(const struct entrant *entrant, const struct workload *workload);
/* Whether it belongs in the summary and the chart. */
bool is_headline(const struct workload *workload);
/* Whether it is a point of the sweep, which has three figures and a table of its own. */
bool is_in_sweep(const struct workload *workload);
/* How many CPUs it keeps busy, if it cannot be run on fewer; otherwise 0. */
double cpus_needed(const struct workload *workload);

#endif
