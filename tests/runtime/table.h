/* Reads a table of data/: a line of headings, then rows of fields separated by tabs. */
#ifndef TESTS_TABLE_H
#define TESTS_TABLE_H

#include <stddef.h>

/* Gives each row its own label and reset(). Returns the number of rows. */
size_t for_each_row(const char *path, size_t columns, void (*check_row)(char **fields));

#endif
