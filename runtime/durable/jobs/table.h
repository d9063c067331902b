/*
 * A table with aligned columns, on standard output. To bound its memory it holds only a page of
 * rows at a time, so a column of a long table may widen further down.
 */
#ifndef ASYNCGEN_DURABLE_JOBS_TABLE_H
#define ASYNCGEN_DURABLE_JOBS_TABLE_H

#include <stdbool.h>
#include <stddef.h>

struct column {
    const char *heading;
    bool is_right_aligned;
    size_t most; /* the width past which its text is cut short */
};

/* The columns must last as long as the table. */
struct table *table_open(const struct column *columns, size_t count);
/* Copies a row, which has a cell for each column. A cell that is NULL is shown as "-". */
void table_add(struct table *table, const char *const *cells);
/*
 * Prints the rows that are left, and frees the table. If it had no rows, the headings are printed
 * only with `always`.
 */
void table_close(struct table *table, bool always);

#endif
