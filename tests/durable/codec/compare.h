/* Checks that values survive the codec, by comparing them as their schema directs. */
#ifndef TESTS_DURABLE_CODEC_COMPARE_H
#define TESTS_DURABLE_CODEC_COMPARE_H

#include "codec/codec.h"

/* Compares bits, but not padding. `count` is for a POINTER, whose elements must be aligned. */
bool same_value(const struct async_schema *schema, const void *one, const void *other,
                size_t count);

/*
 * These encode, decode, compare, and encode again to the same text. If anything is amiss they print
 * it and return false.
 */
bool arguments_survive(const struct async_function *function, const void *frame);
bool result_survives(const struct async_function *function, const void *result, size_t count);

#endif
