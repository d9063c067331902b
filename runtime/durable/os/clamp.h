/* Keeping a number within bounds. */
#ifndef ASYNCGEN_DURABLE_OS_CLAMP_H
#define ASYNCGEN_DURABLE_OS_CLAMP_H

#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamped(int64_t value, int64_t lowest, int64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

#endif
