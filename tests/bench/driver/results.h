/* The samples of a run, and what they amount to. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "plan.h"

enum {
    MAX_ROUNDS = 101,
    MAX_RESULTS = 512,
    MAX_FIGURES = 3 /* in one sample */
};

enum outcome {
    MEASURED,
    SKIPPED,
    TOO_FEW_CPUS,
    FAILED
};

struct result {
    const struct workload *workload;
    const struct entrant *entrant;
    enum outcome outcome;
    double foreign_load; /* CPUs that other processes used during the workload */
    int count;
    double samples[MAX_FIGURES][MAX_ROUNDS]; /* each figure's in ascending order */
};

struct results {
    int count;
    struct result all[MAX_RESULTS];
};

struct result *add_result(struct results *results, const struct workload *workload,
                          const struct entrant *entrant);
void add_sample(struct result *result, const double figures[MAX_FIGURES]);
double median_of(const struct result *result, int figure);
/* Of its first figure, which for most workloads is the only one. */
double median(const struct result *result);
/* The peer's fastest configuration; or a failed or skipped one; or NULL if it did not enter. */
const struct result *best_result(const struct results *results, const struct workload *workload,
                                 const char *peer);
/* Takes NULL too. */
bool measured(const struct result *result);
/* Whether other processes used the CPUs meanwhile. */
bool disturbed(const struct result *result);

struct figure {
    char text[40];
};
/* Three significant digits or a whole number, with commas. */
struct figure figure(double value);

#endif
