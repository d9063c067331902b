/* Schemas written out in full, as the generator would describe these types. */
#ifndef TESTS_DURABLE_CODEC_SCHEMAS_H
#define TESTS_DURABLE_CODEC_SCHEMAS_H

#include "codec/codec.h"

enum colour {
    RED = -1,
    GREEN = 5,
    VERDANT = 5
};

struct line {
    int32_t quantity; /* its default is 1 */
    char code[4];
    double price;
};

struct flags {
    signed level : 3;
    unsigned mask : 5; /* its default is 9 */
    bool on : 1;
};

struct __attribute__((packed)) packed {
    int8_t tag;
    const char *note;
    long double weight;
};

struct page {
    _Alignas(ASYNC_MAX_ALIGN) uint16_t number;
};

/* The frame of a function whose three pointers have `n` elements. */
struct order {
    void *reserved;
    const struct line *lines;
    const char *chars;
    const uint8_t *bytes;
    int64_t n;
    const char *title; /* its default is "untitled" */
};

extern const struct async_schema i8, u8, i16, u16, i32, u32, i64, u64, signed_char, unsigned_char,
    boolean, colour, f32, f64, wide, string, chars4, bytes3, pair, line, flags, packed, page,
    one_line, one_string, one_page, lines, counted_chars, counted_bytes, strings, pages, order;

/* Every schema above that can be a result, and then NULL. */
extern const struct async_schema *const results[];

/* Each of these lasts until the end of the enclosing block. */
#define FUNCTION(...) \
    (&(const struct async_function){.signature = &(const struct async_signature){__VA_ARGS__}})
#define TAKING(schema) FUNCTION(.arguments = (schema))
#define RETURNING(schema) FUNCTION(.result = (schema))

#endif
