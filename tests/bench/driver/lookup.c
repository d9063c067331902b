/* Questions about a plan. A driver is linked with one plan. */
#include "plan.h"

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
