/* Questions about a plan. A driver is linked with one plan. */
#include "plan.h"

#include <stdlib.h>
#include <string.h>

bool listed(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}

const struct rival *find_rival(const char *name)
{
    for (const struct rival *rival = rivals; rival->name; rival++)
        if (strcmp(rival->name, name) == 0)
            return rival;
    return NULL;
}

const struct workload *find_workload(const char *name)
{
    for (const struct workload *workload = workloads; workload->name; workload++)
        if (strcmp(workload->name, name) == 0)
            return workload;
    return NULL;
}

bool enters(const struct entrant *entrant, const struct workload *workload)
{
    if (!listed(entrant->jobs, workload->job))
        return false;
    if (entrant->unbounded && strstr(workload->options, "capacity="))
        return false;
    return strcmp(entrant->peer, OURS) == 0 || !workload->peers ||
           listed(workload->peers, entrant->peer);
}

bool is_headline(const struct workload *workload)
{
    return strcmp(workload->group, "speed") == 0;
}

bool is_in_sweep(const struct workload *workload)
{
    return strcmp(workload->job, "sweep") == 0;
}

static double option_of(const struct workload *workload, const char *prefix)
{
    return strtod(strstr(workload->options, prefix) + strlen(prefix), NULL);
}

/* The producer takes a whole one, since it spins until each call is due. */
double cpus_needed(const struct workload *workload)
{
    if (!is_in_sweep(workload))
        return 0;
    return 1 + option_of(workload, "rate=") * option_of(workload, "body=") / 1e9;
}
