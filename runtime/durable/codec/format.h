/* The rules of the format that the encoder and the decoder must agree on. */
#ifndef ASYNCGEN_DURABLE_CODEC_FORMAT_H
#define ASYNCGEN_DURABLE_CODEC_FORMAT_H

#include "codec/codec.h"

#include <string.h>

enum {
    /* The outer object and a base64 object each add a level to an argument's own depth. */
    FORMAT_MAX_DEPTH = ASYNC_MAX_STORED_DEPTH + 2,
    /* json-c takes about 100 bytes for a value, however short its text, and 800 for an object. */
    FORMAT_MAX_VALUES = 1 << 20,
    FORMAT_OBJECT_WEIGHT = 8
};

#define FORMAT_BASE64_NAME "base64"
#define FORMAT_TOO_LONG "the JSON text is longer than the limit of %d bytes"
#define FORMAT_TOO_LARGE "the values take more than the limit of %d bytes of memory"
#define FORMAT_TOO_DEEP "the JSON is nested more deeply than the limit of %d levels"
#define FORMAT_TOO_MANY \
    "there are more than the limit of %d JSON values, where an object counts as %d"
#define FORMAT_BAD_COUNT "the count that the other arguments give is negative or too large"

static inline bool is_byte(const struct async_schema *schema)
{
    return schema->sort == ASYNC_SORT_INTEGER && schema->size == 1 && !schema->is_signed;
}

/*
 * Whether a POINTER is written as the one value that it points to. A string stays in an array, so
 * that a NULL string differs from a NULL pointer.
 */
static inline bool points_to_one(const struct async_schema *pointer)
{
    return !pointer->count_in && pointer->element->sort != ASYNC_SORT_STRING;
}

/* How many elements a POINTER has, or SIZE_MAX if the arguments give a bad count. */
static inline size_t count_of(const struct async_schema *pointer, const void *frame)
{
    size_t count = 1;
    return !pointer->count_in || pointer->count_in(frame, &count) ? count : SIZE_MAX;
}

/* Adds to the decoded size, or returns false if that would pass the limit. */
static inline bool charge_memory(size_t *total, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > CODEC_MAX_MEMORY - *total)
        return false;
    *total += bytes;
    return true;
}

/* A result is stored as a struct with one member, or with none for void. */
static inline struct async_schema result_record(const struct async_function *function,
                                                struct async_member *member)
{
    const struct async_schema *result = function->signature->result;
    *member = (struct async_member){.name = "result", .schema = result};
    return (struct async_schema){.sort = ASYNC_SORT_STRUCT,
                                 .size = result ? result->size : 0,
                                 .align = result ? result->align : 1,
                                 .count = result != NULL,
                                 .members = member};
}

/* A pointer in a packed struct may be misaligned. */
static inline const char *load_pointer(const void *object)
{
    const char *pointer;
    memcpy((void *)&pointer, object, sizeof pointer);
    return pointer;
}

#endif
