/* A map from strings to pointers, in memory from allocate(). It starts zeroed. */
#ifndef GEN_BASE_TABLE_H
#define GEN_BASE_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table {
    struct table_entry *entries;
    size_t count, capacity;
};

/* NULL if the key is absent. */
void *table_get(const struct table *table, const char *key);
/* Adds or replaces. The key is not copied. */
void table_put(struct table *table, const char *key, void *value);

/* The same on every machine. */
uint32_t hash_text(const char *text);

#endif
