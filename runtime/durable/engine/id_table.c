#include "engine/id_table.h"

#include <stdlib.h>
#include <string.h>

enum {
    ENTRIES_FOR_ONE_BUCKET = 16
};

static struct id_entry **bucket_for(struct id_table *table, const char *id)
{
    if (!table->buckets)
        return &table->only_bucket;
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *id; id++)
        hash = (hash ^ (unsigned char)*id) * 16777619U;
    return &table->buckets[hash % table->bucket_count];
}

static void link_in(struct id_table *table, struct id_entry *entry)
{
    entry->back = bucket_for(table, entry->id);
    entry->next = *entry->back;
    if (entry->next)
        entry->next->back = &entry->next;
    *entry->back = entry;
}

static void move_all(struct id_table *table, struct id_entry *first)
{
    for (struct id_entry *entry = first, *next; entry; entry = next) {
        next = entry->next;
        link_in(table, entry);
    }
}

static void grow(struct id_table *table)
{
    struct id_table old = *table;
    struct id_entry **buckets = calloc(4 * table->count, sizeof(struct id_entry *));
    if (!buckets)
        return;
    *table = (struct id_table){buckets, NULL, 4 * old.count, old.count};
    move_all(table, old.only_bucket);
    for (size_t i = 0; i < old.bucket_count; i++)
        move_all(table, old.buckets[i]);
    free(old.buckets);
}

void async__id_table_add(struct id_table *table, struct id_entry *entry)
{
    if (++table->count > table->bucket_count + ENTRIES_FOR_ONE_BUCKET)
        grow(table);
    link_in(table, entry);
}

void async__id_table_remove(struct id_table *table, struct id_entry *entry)
{
    if ((*entry->back = entry->next))
        entry->next->back = entry->back;
    if (--table->count == 0) {
        free(table->buckets);
        *table = (struct id_table){0};
    }
}

struct id_entry *async__id_table_find(struct id_table *table, const char *id,
                                      const struct id_entry *after)
{
    struct id_entry *entry = after ? after->next : *bucket_for(table, id);
    while (entry && strcmp(entry->id, id) != 0)
        entry = entry->next;
    return entry;
}
