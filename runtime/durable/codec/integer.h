/* Integers of every size. Their bits are held in a uint64_t, converted as by a cast. */
#ifndef ASYNCGEN_DURABLE_CODEC_INTEGER_H
#define ASYNCGEN_DURABLE_CODEC_INTEGER_H

#include "codec/buffer.h"

/* Any value of int64_t or uint64_t. Zero is not negative. */
struct integer {
    bool is_negative;
    uint64_t magnitude;
};

static inline struct integer integer_of(uint64_t bits, bool is_signed)
{
    bool is_negative = is_signed && bits > INT64_MAX;
    return (struct integer){is_negative, is_negative ? -bits : bits};
}

/* Converts to a type of `size` bytes, and back. */
static inline uint64_t integer_narrow(uint64_t bits, size_t size, bool is_signed)
{
    uint64_t top = UINT64_C(1) << (size * 8 - 1);
    bits &= top | (top - 1);
    return is_signed ? (bits ^ top) - top : bits;
}

uint64_t async__integer_load(const void *object, size_t size, bool is_signed);
void async__integer_store(void *object, size_t size, uint64_t bits);
/* Writes a JSON number, or a string if a double might not hold it. */
void async__integer_write(struct buffer *out, struct integer integer);

#endif
