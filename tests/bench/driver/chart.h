/* The speed workloads as an SVG chart: a panel of bars for each, on its own linear scale. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include "results.h"

#include <stdio.h>

void draw_chart(FILE *out, const struct results *results);

#endif
