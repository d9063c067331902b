#include "record/intern.h"

#include "os/machine.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS = 1 << 14
};

/* It comes just before its record. */
struct record_header {
    record_id next; /* in its bucket */
    uint32_t kind;
};

struct intern_table {
    _Atomic record_id buckets[BUCKETS];
    _Atomic size_t used;
};

/* The start of INTERN_BYTES. Only the pages that have been filled take memory. */
static _Atomic(struct intern_table *) intern_table;

bool async__intern_open(void)
{
    if (atomic_load(&intern_table))
        return true;
    struct intern_table *table = calloc(1, INTERN_BYTES);
    if (table)
        atomic_init(&table->used, align_up(sizeof *table, sizeof(struct record_header)));
    atomic_store(&intern_table, table);
    return table != NULL;
}

static struct record_header *header_of(record_id id)
{
    return (struct record_header *)(void *)((char *)atomic_load(&intern_table) + id) - 1;
}

void *async__interned(record_id id)
{
    return header_of(id) + 1;
}

uint32_t async__intern_hash(const void *bytes, size_t size)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619U;
    return hash;
}

static _Atomic record_id *bucket_for(struct record_key key)
{
    uint32_t hash = async__intern_hash(key.bytes, key.size);
    return &atomic_load(&intern_table)->buckets[(hash ^ hash >> 16) % BUCKETS];
}

static record_id search(record_id id, struct record_key key)
{
    while (id && (header_of(id)->kind != key.kind ||
                  memcmp(async__interned(id), key.bytes, key.size) != 0))
        id = header_of(id)->next;
    return id;
}

static record_id reserve(size_t size, size_t limit)
{
    struct intern_table *table = atomic_load(&intern_table);
    size_t step = sizeof(struct record_header) + align_up(size, sizeof(struct record_header));
    size_t used = atomic_load(&table->used);
    while (used + step <= limit)
        if (atomic_compare_exchange_weak(&table->used, &used, used + step))
            return (record_id)(used + sizeof(struct record_header));
    return 0;
}

record_id async__intern(struct record_key key, size_t size, size_t limit)
{
    _Atomic record_id *bucket = bucket_for(key);
    record_id first = atomic_load(bucket), found = search(first, key);
    record_id id = found ? 0 : reserve(size, limit);
    if (!id)
        return found;
    struct record_header *header = header_of(id);
    memcpy(header + 1, key.bytes, size);
    do
        *header = (struct record_header){first, key.kind};
    while (!atomic_compare_exchange_strong(bucket, &first, id) && !(found = search(first, key)));
    return found ? found : id;
}
