/* The sweep's results as Markdown. */
#ifndef BENCH_DRIVER_SWEEP_H
#define BENCH_DRIVER_SWEEP_H

#include "results.h"

#include <stdio.h>

/* One row for each point that was selected, beside GLib, with its target met or missed. */
void report_sweep(FILE *out, const struct results *results);

#endif
