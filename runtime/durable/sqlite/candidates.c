#include "sqlite/candidates.h"

#include <stdlib.h>

static bool make_room(struct session *session, struct candidates *candidates)
{
    if (candidates->count < candidates->capacity)
        return true;
    size_t capacity = 2 * candidates->capacity + 64;
    struct candidate *items = realloc(candidates->items, capacity * sizeof *items);
    if (!items) {
        async__sqlite_check(session, SQLITE_NOMEM);
        return false;
    }
    candidates->items = items;
    candidates->capacity = capacity;
    return true;
}

void async__sqlite_gather(struct session *session, struct candidates *candidates, sqlite3_stmt *row,
                          size_t most)
{
    for (; row && most && make_room(session, candidates); most--) {
        candidates->items[candidates->count++] =
            (struct candidate){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
        row = async__sqlite_next(session, row);
    }
    sqlite3_reset(row);
}

static int compare(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void async__sqlite_sort(struct candidates *candidates)
{
    if (candidates->count)
        qsort(candidates->items, candidates->count, sizeof *candidates->items, compare);
}
