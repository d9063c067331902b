#include "sweep.h"

#define MOST_CPU 1.1 /* times the peer's */

/* The figures of a sample. */
enum {
    CPU,
    MEDIAN_WAIT,
    P99_WAIT
};

static const char *verdict(const struct result *ours, const struct result *peer)
{
    if (ours->outcome == TOO_FEW_CPUS)
        return "too few CPUs";
    if (ours->outcome == FAILED || (peer && peer->outcome == FAILED))
        return "FAILED";
    if (!measured(peer))
        return "skipped";
    bool is_cheap = median_of(ours, CPU) <= MOST_CPU * median_of(peer, CPU);
    bool is_prompt = median_of(ours, MEDIAN_WAIT) <= median_of(peer, MEDIAN_WAIT);
    if (is_prompt)
        return is_cheap ? "met" : "MISSED: CPU";
    return is_cheap ? "MISSED: wait" : "MISSED: both";
}

static void print_heading(FILE *out)
{
    fprintf(
        out,
        "## The sweep\n\n"
        "The workers' CPU is a percentage of one core, and waits are in µs. The target is at most "
        "%g times GLib's CPU, with a median wait no longer than its.\n\n"
        "| Workload | CPU | GLib's | Median wait | GLib's | 99th percentile | GLib's | Verdict |\n"
        "|---|--:|--:|--:|--:|--:|--:|---|\n",
        MOST_CPU);
}

static void print_figure(FILE *out, const struct result *result, int which)
{
    fprintf(out, " %6s |", measured(result) ? figure(median_of(result, which)).text : "");
}

void report_sweep(FILE *out, const struct results *results)
{
    bool has_begun = false;
    for (const struct workload *workload = workloads; workload->name; workload++) {
        const struct result *ours = best_result(results, workload, OURS);
        const struct result *peer = best_result(results, workload, "glib");
        if (!ours || !is_in_sweep(workload))
            continue;
        if (!has_begun)
            print_heading(out);
        has_begun = true;
        fprintf(out, "| %-18s |", workload->name);
        for (int which = CPU; which <= P99_WAIT; which++) {
            print_figure(out, ours, which);
            print_figure(out, peer, which);
        }
        fprintf(out, " %s%s |\n", verdict(ours, peer),
                measured(ours) && disturbed(ours) ? " (disturbed)" : "");
    }
    if (has_begun)
        fputc('\n', out);
}
