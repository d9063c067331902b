#ifndef CATALOGUE_H
#define CATALOGUE_H

#include <asyncgen/async.h>

#include <stdlib.h>

/* These two are plain functions. They return an SQLite result code; the caller frees the answer. */
int read_subcategories(const char *database, int64_t **ids, size_t *count);
/* The labels in order, with commas between, or NULL if there are none. */
int read_labels(const char *database, int64_t category, char **labels);

/* read_labels, on the pool. It fails with the SQLite result code. */
ASYNC_ON("label") ASYNC_OWN(free) char *find_labels(const char *database, int64_t category);

#endif
