#include "merge.impl.h"

#include <string.h>

enum {
    WORTH_FORKING = 1000
};

/* Merges the sorted runs before and from `half`. */
static void merge(char **lines, char **spare, size_t half, size_t count)
{
    memcpy(spare, lines, half * sizeof *lines);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool from_right = right < count && strcmp(lines[right], spare[left]) < 0;
        lines[out] = from_right ? lines[right++] : spare[left++];
    }
}

void merge_sort(char **lines, char **spare, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    if (count < WORTH_FORKING) {
        merge_sort_direct(lines, spare, half);
        merge_sort_direct(lines + half, spare + half, count - half);
    } else {
        struct merge_sort_frame left;
        merge_sort_fork(&left, lines, spare, half);
        merge_sort_direct(lines + half, spare + half, count - half);
        merge_sort_join(&left);
    }
    merge(lines, spare, half, count);
}
