/* The results as Markdown. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "results.h"

#include <stdio.h>

/* Every configuration that entered one workload: median, spread and ratio to ours. */
void report_workload(FILE *out, const struct results *results, const struct workload *workload);
/* The peers against the speed workloads, each in its best configuration. */
void report_summary(FILE *out, const struct results *results);
/* Each target of the workloads that ran, met or missed. */
void report_targets(FILE *out, const struct results *results);

#endif
