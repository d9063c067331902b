#include "base/table.h"

#include "base/memory.h"

#include <string.h>

struct table_entry {
    const char *key;
    void *value;
};

/* FNV-1a. */
uint32_t hash_text(const char *text)
{
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash;
}

/* The key's entry, or the empty one where it belongs. */
static struct table_entry *find(const struct table *table, const char *key)
{
    size_t at = hash_text(key) % table->capacity;
    while (table->entries[at].key && strcmp(table->entries[at].key, key) != 0)
        at = (at + 1) % table->capacity;
    return &table->entries[at];
}

void *table_get(const struct table *table, const char *key)
{
    return table->count ? find(table, key)->value : NULL;
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = 2 * old.capacity + 15;
    table->entries = allocate(table->capacity * sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(table, old.entries[i].key) = old.entries[i];
}

void table_put(struct table *table, const char *key, void *value)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    struct table_entry *entry = find(table, key);
    table->count += !entry->key;
    *entry = (struct table_entry){key, value};
}
