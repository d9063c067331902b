#include "jobs/table.h"

#include "jobs/report.h"
#include "jobs/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_ROWS = 1000,
    MOST_CELL_BYTES = 1024 /* more than any column shows */
};

struct table {
    const struct column *columns;
    size_t column_count;
    size_t *widths;
    char **cells; /* those of the rows that are not yet printed, row after row */
    size_t cell_count;
    bool has_rows;
};

static size_t width_of(const struct table *table, size_t column, const char *cell)
{
    return write_for_terminal(NULL, text_of(cell), table->columns[column].most);
}

static void add_cell(struct table *table, size_t column, const char *text)
{
    char *cell = allocated(strndup(text, MOST_CELL_BYTES));
    size_t width = width_of(table, column, cell);
    if (width > table->widths[column])
        table->widths[column] = width;
    table->cells[table->cell_count++] = cell;
}

static void print_cell(const struct table *table, size_t column, const char *cell)
{
    int padding = (int)(table->widths[column] - width_of(table, column, cell));
    int before = table->columns[column].is_right_aligned ? padding : 0;
    printf("%*s", before, "");
    write_for_terminal(stdout, text_of(cell), table->columns[column].most);
    if (column + 1 < table->column_count)
        printf("%*s  ", padding - before, "");
    else
        putchar('\n');
}

static void empty_page(struct table *table, bool prints)
{
    for (size_t i = 0; i < table->cell_count; i++) {
        if (prints)
            print_cell(table, i % table->column_count, table->cells[i]);
        free(table->cells[i]);
    }
    table->cell_count = 0;
}

struct table *table_open(const struct column *columns, size_t count)
{
    struct table *table = allocated(malloc(sizeof *table));
    *table = (struct table){.columns = columns,
                            .column_count = count,
                            .widths = allocated(calloc(count, sizeof *table->widths)),
                            .cells = allocated(calloc(count * PAGE_ROWS, sizeof *table->cells))};
    for (size_t i = 0; i < count; i++)
        add_cell(table, i, columns[i].heading);
    return table;
}

void table_add(struct table *table, const char *const *cells)
{
    table->has_rows = true;
    for (size_t i = 0; i < table->column_count; i++)
        add_cell(table, i, cells[i] ? cells[i] : "-");
    if (table->cell_count == table->column_count * PAGE_ROWS)
        empty_page(table, true);
}

void table_close(struct table *table, bool always)
{
    empty_page(table, always || table->has_rows);
    free(table->cells);
    free(table->widths);
    free(table);
}
