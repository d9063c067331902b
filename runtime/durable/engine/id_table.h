/* A hash table of entries that have calls' ids. Several may have the same id. Start it zeroed. */
#ifndef ASYNCGEN_DURABLE_ENGINE_ID_TABLE_H
#define ASYNCGEN_DURABLE_ENGINE_ID_TABLE_H

#include <asyncgen/durable.h>

#define CONTAINER_OF(pointer, Type, member) \
    ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))

struct id_entry {
    const char *id;
    struct id_entry *next, **back;
};

struct id_table {
    struct id_entry **buckets; /* NULL until it has outgrown the one below */
    struct id_entry *only_bucket;
    size_t bucket_count, count;
};

/* It cannot fail: with no memory, the buckets only get longer. */
void async__id_table_add(struct id_table *table, struct id_entry *entry);
void async__id_table_remove(struct id_table *table, struct id_entry *entry);
/* The first entry with that id, or with `after`, the next. NULL if there is none. */
struct id_entry *async__id_table_find(struct id_table *table, const char *id,
                                      const struct id_entry *after);

#endif
