#include "schemas.h"

#define SCHEMA(SORT, Type, ...)                                                       \
    {                                                                                 \
        ASYNC_SORT_##SORT, .size = sizeof(Type), .align = _Alignof(Type), __VA_ARGS__ \
    }
#define POINTER(to, counter) SCHEMA(POINTER, void *, .element = &(to), .count_in = (counter))
#define STRUCT(tag)                                      \
    SCHEMA(STRUCT, struct tag, .members = tag##_members, \
           .count = sizeof tag##_members / sizeof *tag##_members)
#define MEMBER(tag, member, type) \
    .name = #member, .schema = &(type), .offset = offsetof(struct tag, member)

const struct async_schema i8 = SCHEMA(INTEGER, int8_t, .is_signed = true);
const struct async_schema u8 = SCHEMA(INTEGER, uint8_t, .is_signed = false);
const struct async_schema i16 = SCHEMA(INTEGER, int16_t, .is_signed = true);
const struct async_schema u16 = SCHEMA(INTEGER, uint16_t, .is_signed = false);
const struct async_schema i32 = SCHEMA(INTEGER, int32_t, .is_signed = true);
const struct async_schema u32 = SCHEMA(INTEGER, uint32_t, .is_signed = false);
const struct async_schema i64 = SCHEMA(INTEGER, int64_t, .is_signed = true);
const struct async_schema u64 = SCHEMA(INTEGER, uint64_t, .is_signed = false);
const struct async_schema signed_char = SCHEMA(CHAR, char, .is_signed = true);
const struct async_schema unsigned_char = SCHEMA(CHAR, char, .is_signed = false);
const struct async_schema boolean = SCHEMA(BOOL, bool, .is_signed = false);
const struct async_schema f32 = SCHEMA(FLOAT, float, .count = 0);
const struct async_schema f64 = SCHEMA(FLOAT, double, .count = 0);
const struct async_schema wide = SCHEMA(FLOAT, long double, .count = 0);
const struct async_schema string = SCHEMA(STRING, char *, .count = 0);
const struct async_schema chars4 = SCHEMA(ARRAY, char[4], .element = &signed_char, .count = 4);
const struct async_schema bytes3 = SCHEMA(ARRAY, uint8_t[3], .element = &u8, .count = 3);
const struct async_schema pair = SCHEMA(ARRAY, float[2], .element = &f32, .count = 2);

static const struct async_enumerator colours[] = {
    {"RED", (uint64_t)RED}, {"GREEN", GREEN}, {"VERDANT", VERDANT}};
const struct async_schema colour =
    SCHEMA(ENUM, enum colour, .is_signed = true, .enumerators = colours, .count = 3);

static const struct async_member line_members[] = {
    {MEMBER(line, code, chars4)},
    {MEMBER(line, price, f64)},
    {MEMBER(line, quantity, i32), .fallback = &(const int32_t){1}}};
const struct async_schema line = STRUCT(line);

/* The setter cuts a value down to the field's width, as an assignment does. */
#define ACCESSORS(field, conversion)                            \
    static uint64_t get_##field(const void *record)             \
    {                                                           \
        return (uint64_t)((const struct flags *)record)->field; \
    }                                                           \
    static void set_##field(void *record, uint64_t value)       \
    {                                                           \
        ((struct flags *)record)->field = conversion;           \
    }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
ACCESSORS(level, (int)value)
ACCESSORS(mask, (unsigned)value)
ACCESSORS(on, (bool)value)
#pragma GCC diagnostic pop

static const struct async_member flags_members[] = {
    {"level", &i32, .get = get_level, .set = set_level},
    {"mask", &u32, .get = get_mask, .set = set_mask, .fallback = &(const uint32_t){9}},
    {"on", &boolean, .get = get_on, .set = set_on}};
const struct async_schema flags = STRUCT(flags);

static const struct async_member packed_members[] = {
    {MEMBER(packed, note, string)}, {MEMBER(packed, tag, i8)}, {MEMBER(packed, weight, wide)}};
const struct async_schema packed = STRUCT(packed);

static const struct async_member page_members[] = {{MEMBER(page, number, u16)}};
const struct async_schema page = STRUCT(page);

static bool count_n(const void *frame, size_t *count)
{
    int64_t n = ((const struct order *)frame)->n;
    *count = (size_t)n;
    return n >= 0;
}

const struct async_schema one_line = POINTER(line, NULL);
const struct async_schema one_string = POINTER(string, NULL);
const struct async_schema one_page = POINTER(page, NULL);
const struct async_schema lines = POINTER(line, count_n);
const struct async_schema counted_chars = POINTER(unsigned_char, count_n);
const struct async_schema counted_bytes = POINTER(u8, count_n);
const struct async_schema strings = POINTER(string, count_n);
const struct async_schema pages = POINTER(page, count_n);

static const char *const untitled = "untitled";
static const void *const nothing = NULL;
static const struct async_member order_members[] = {
    {MEMBER(order, bytes, counted_bytes), .fallback = (const void *)&nothing},
    {MEMBER(order, chars, counted_chars), .fallback = (const void *)&nothing},
    {MEMBER(order, lines, lines)},
    {MEMBER(order, n, i64)},
    {MEMBER(order, title, string), .fallback = (const void *)&untitled}};
const struct async_schema order = STRUCT(order);

const struct async_schema *const results[] = {
    &i8,         &u8,       &i16,         &u16,           &i32,           &u32,
    &i64,        &u64,      &signed_char, &unsigned_char, &boolean,       &colour,
    &f32,        &f64,      &wide,        &string,        &chars4,        &bytes3,
    &pair,       &line,     &flags,       &packed,        &page,          &one_line,
    &one_string, &one_page, &lines,       &counted_chars, &counted_bytes, &strings,
    &pages,      NULL};
