#include "report.h"

static void report_result(FILE *out, const struct results *results, const struct result *result)
{
    const struct entrant *entrant = result->entrant;
    const struct rival *rival = find_rival(entrant->peer);
    fprintf(out, "| %-21s | %-15s | ", rival->title, entrant->variant);
    if (result->outcome == SKIPPED) {
        fprintf(out, "skipped: needs %s | | |\n", rival->package);
        return;
    }
    if (result->outcome == FAILED) {
        fputs("FAILED | | |\n", out);
        return;
    }
    const struct result *ours = best_result(results, result->workload, OURS);
    struct figure ratio = {""};
    if (measured(ours) && ours != result && median(ours) > 0)
        ratio = figure(median(result) / median(ours));
    fprintf(out, "%9s | %8s to %-8s | %6s |\n", figure(median(result)).text,
            figure(result->samples[0][0]).text, figure(result->samples[0][result->count - 1]).text,
            ratio.text);
}

void report_workload(FILE *out, const struct results *results, const struct workload *workload)
{
    const struct result *ours = best_result(results, workload, OURS);
    if (!ours || is_in_sweep(workload))
        return;
    fprintf(out, "### %s\n\n%s, in %s.\n\n", workload->name, workload->what, workload->unit);
    if (disturbed(ours))
        fprintf(out, "Disturbed: other processes used %.1f CPUs.\n\n", ours->foreign_load);
    fputs(
        "| Peer                  | Configuration   |    Median |        Spread        | / ours |\n"
        "|-----------------------|-----------------|----------:|:--------------------:|-------:|\n",
        out);
    for (int i = 0; i < results->count; i++)
        if (results->all[i].workload == workload)
            report_result(out, results, &results->all[i]);
    fputc('\n', out);
}

static struct figure cell(const struct result *result)
{
    if (measured(result))
        return figure(median(result));
    if (!result)
        return (struct figure){""};
    return result->outcome == SKIPPED ? (struct figure){"skipped"} : (struct figure){"FAILED"};
}

void report_summary(FILE *out, const struct results *results)
{
    const struct workload *columns[MAX_RESULTS];
    int count = 0;
    for (const struct workload *workload = workloads; workload->name; workload++)
        if (is_headline(workload) && best_result(results, workload, OURS))
            columns[count++] = workload;
    if (count == 0)
        return;

    fprintf(out,
            "## Speed\n\nMedian nanoseconds, each peer in its fastest configuration.\n\n| %-21s |",
            "");
    for (int i = 0; i < count; i++)
        fprintf(out, " %9s |", columns[i]->name);
    fputs("\n|-----------------------|", out);
    for (int i = 0; i < count; i++)
        fputs("----------:|", out);
    for (const struct rival *rival = rivals; rival->name; rival++) {
        bool entered = false;
        for (int i = 0; i < count; i++)
            entered |= best_result(results, columns[i], rival->name) != NULL;
        if (!entered)
            continue;
        fprintf(out, "\n| %-21s |", rival->title);
        for (int i = 0; i < count; i++)
            fprintf(out, " %9s |", cell(best_result(results, columns[i], rival->name)).text);
    }
    fputs("\n\n", out);
}

enum verdict {
    MET,
    MISSED,
    NOT_JUDGED,
    NO_BOUND
};

static void describe(char *text, size_t room, const struct target *target)
{
    const char *other = target->peer ? find_rival(target->peer)->title : target->baseline;
    switch (target->test) {
    case TIMES_AS_FAST:
        snprintf(text, room, "at least %g x the speed of %s", target->bound, other);
        break;
    case TIMES_THE_COST:
        snprintf(text, room, "at most %g x the figure of %s", target->bound, other);
        break;
    case AT_MOST:
        snprintf(text, room, "at most %g %s", target->bound, find_workload(target->workload)->unit);
        break;
    case ONLY_REPORTED:
        snprintf(text, room, "times the figure of %s", other);
        break;
    }
}

static enum verdict judge(const struct target *target, double ours, double reference, double *found)
{
    switch (target->test) {
    case TIMES_AS_FAST:
        *found = reference / ours;
        return *found >= target->bound ? MET : MISSED;
    case TIMES_THE_COST:
    case ONLY_REPORTED:
        *found = ours / reference;
        break;
    case AT_MOST:
        *found = ours;
        break;
    }
    if (target->test == ONLY_REPORTED)
        return NO_BOUND;
    return *found <= target->bound ? MET : MISSED;
}

static enum verdict report_target(FILE *out, const struct results *results,
                                  const struct target *target, const struct result *ours)
{
    static const char *const words[] = {
        [MET] = "met", [MISSED] = "MISSED", [NOT_JUDGED] = "skipped", [NO_BOUND] = ""};
    const struct result *reference =
        best_result(results, target->baseline ? find_workload(target->baseline) : ours->workload,
                    target->peer ? target->peer : ours->entrant->peer);
    enum verdict verdict = NOT_JUDGED;
    struct figure shown = {""};
    if (measured(ours) && measured(reference)) {
        double found = 0;
        verdict = judge(target, median(ours), median(reference), &found);
        shown = figure(found);
    }
    char name[64], text[128];
    snprintf(name, sizeof name, "%s%s%s", target->workload, target->subject ? ", " : "",
             target->subject ? target->subject : "");
    describe(text, sizeof text, target);
    fprintf(out, "| %-24s | %-46s | %9s | %9s | %7s | %-7s |\n", name, text, cell(ours).text,
            cell(reference == ours ? NULL : reference).text, shown.text, words[verdict]);
    return verdict;
}

void report_targets(FILE *out, const struct results *results)
{
    int verdicts[NO_BOUND + 1] = {0};
    bool any_disturbed = false;
    fprintf(out, "## Targets\n\n| %-24s | %-46s | %9s | %9s | %7s | %-7s |\n", "Workload", "Target",
            "Ours", "Reference", "Found", "Verdict");
    fputs("|---|---|--:|--:|--:|---|\n", out);
    for (const struct target *target = targets; target->workload; target++) {
        const struct result *ours = best_result(results, find_workload(target->workload),
                                                target->subject ? target->subject : OURS);
        if (!ours)
            continue;
        verdicts[report_target(out, results, target, ours)]++;
        any_disturbed |= disturbed(ours);
    }
    fprintf(out, "\n%d met, %d missed, %d skipped.\n\n", verdicts[MET], verdicts[MISSED],
            verdicts[NOT_JUDGED]);
    if (any_disturbed)
        fputs("Other processes disturbed some of these workloads: run them again.\n\n", out);
}
