#ifndef MERGE_H
#define MERGE_H

#include <asyncgen/async.h>

/* Sorts the lines in place. `spare` has room for as many. Both are borrowed until it is over. */
ASYNC_ON("sort")
void merge_sort(ASYNC_BORROW char **lines, ASYNC_BORROW char **spare, size_t count);

#endif
