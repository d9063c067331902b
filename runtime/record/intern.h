/*
 * A table of records that never move and are never freed, each kept once. So a record's number
 * can be copied anywhere, and read from any thread, with no count of references.
 *
 * Nothing takes a lock. A record is filled in first, and then linked into its bucket with one
 * compare-and-swap.
 */
#ifndef ASYNCGEN_RECORD_INTERN_H
#define ASYNCGEN_RECORD_INTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    INTERN_ID_BITS = 23,
    INTERN_BYTES = 1 << INTERN_ID_BITS /* all the memory that the table ever takes */
};

/* A record's offset in the table, or 0 for none. */
typedef uint32_t record_id;

/* The bytes at the start of a record, which tell it from others of its kind. Zero any padding. */
struct record_key {
    unsigned kind;
    const void *bytes;
    size_t size;
};

/* Call this before the others, and on one thread at a time. False if there is no memory. */
bool async__intern_open(void);
/*
 * Finds the record, or else copies `size` bytes from `key.bytes` into a new one. Returns 0 if that
 * would fill more than `limit` bytes of the table.
 */
record_id async__intern(struct record_key key, size_t size, size_t limit);
/* Only the atomic members of a record may be changed, and none in its key. */
void *async__interned(record_id id);
uint32_t async__intern_hash(const void *bytes, size_t size);

#endif
