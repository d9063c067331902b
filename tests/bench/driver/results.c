#include "results.h"

#include "../native/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct result *add_result(struct results *results, const struct workload *workload,
                          const struct entrant *entrant)
{
    if (results->count == MAX_RESULTS)
        die("the plan has more than %d entries", MAX_RESULTS);
    struct result *result = &results->all[results->count++];
    *result = (struct result){.workload = workload, .entrant = entrant};
    return result;
}

void add_sample(struct result *result, const double figures[MAX_FIGURES])
{
    result->count++;
    for (int i = 0; i < MAX_FIGURES; i++) {
        result->samples[i][result->count - 1] = figures[i];
        qsort(result->samples[i], (size_t)result->count, sizeof *figures, compare_doubles);
    }
}

double median_of(const struct result *result, int figure)
{
    const double *samples = result->samples[figure];
    return (samples[(result->count - 1) / 2] + samples[result->count / 2]) / 2;
}

double median(const struct result *result)
{
    return median_of(result, 0);
}

bool measured(const struct result *result)
{
    return result && result->outcome == MEASURED;
}

bool disturbed(const struct result *result)
{
    return result->foreign_load > 0.1;
}

const struct result *best_result(const struct results *results, const struct workload *workload,
                                 const char *peer)
{
    const struct result *best = NULL;
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->all[i];
        if (result->workload != workload || strcmp(result->entrant->peer, peer) != 0)
            continue;
        /* The configuration that is missing might have been the fastest. */
        if (!measured(result))
            return result;
        if (!best || median(result) < median(best))
            best = result;
    }
    return best;
}

struct figure figure(double value)
{
    char plain[24];
    int decimals = value >= 100 || value == 0 ? 0 : value >= 10 ? 1 : 2;
    snprintf(plain, sizeof plain, "%.*f", decimals, value);
    size_t whole = strcspn(plain, ".");
    struct figure shown = {""};
    char *out = shown.text;
    for (size_t i = 0; plain[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            *out++ = ',';
        *out++ = plain[i];
    }
    return shown;
}
