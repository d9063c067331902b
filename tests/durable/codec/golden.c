/* Version 1 of the format. Stores hold these texts, so a row here may be added but never changed.
 */
#include "compare.h"
#include "harness.h"
#include "schemas.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

struct row {
    const struct async_schema *schema;
    const void *value;
    const char *json;
    size_t count; /* for a counted pointer */
};

#define ROW(schema, Type, json, ...)                                 \
    {                                                                \
        &(schema), (const void *)&(Type const){__VA_ARGS__}, json, 1 \
    }
#define COUNTED(schema, count, json, ...)                                       \
    {                                                                           \
        &(schema), (const void *)&(const void *const){__VA_ARGS__}, json, count \
    }

typedef char four_chars[4];
typedef uint8_t three_bytes[3];
typedef float two_floats[2];
typedef const char *text;

static const struct line two_lines[] = {{2, "ab", 0.5}, {-1, "", 3}};
static const text two_texts[] = {NULL, "x"};

static const struct row written[] = {
    ROW(i8, int8_t, "-128", INT8_MIN),
    ROW(u16, uint16_t, "65535", UINT16_MAX),
    ROW(i32, int32_t, "0", 0),
    ROW(i64, int64_t, "9007199254740992", 9007199254740992),
    ROW(i64, int64_t, "-9007199254740992", -9007199254740992),
    ROW(i64, int64_t, "\"9007199254740993\"", 9007199254740993),
    ROW(i64, int64_t, "\"-9223372036854775808\"", INT64_MIN),
    ROW(u64, uint64_t, "\"18446744073709551615\"", UINT64_MAX),
    ROW(signed_char, int8_t, "-23", -23),
    ROW(unsigned_char, uint8_t, "233", 233),
    ROW(boolean, bool, "true", true),
    ROW(boolean, bool, "false", false),
    ROW(colour, enum colour, "\"RED\"", RED),
    ROW(colour, enum colour, "\"GREEN\"", VERDANT),
    ROW(colour, int, "-7", -7),

    ROW(f64, double, "0", 0.0),
    ROW(f64, double, "\"-0\"", -0.0),
    ROW(f64, double, "0.1", 0.1),
    ROW(f64, double, "-12.5", -12.5),
    ROW(f64, double, "1200", 1200),
    ROW(f64, double, "0.30000000000000004", 0.30000000000000004),
    ROW(f64, double, "0.000001", 1e-6),
    ROW(f64, double, "1.5e-7", 1.5e-7),
    ROW(f64, double, "999999999999999", 999999999999999),
    ROW(f64, double, "1e15", 1e15),
    ROW(f64, double, "1e23", 1e23),
    ROW(f64, double, "1.7976931348623157e308", DBL_MAX),
    ROW(f64, double, "5e-324", DBL_TRUE_MIN),
    ROW(f64, double, "\"Infinity\"", INFINITY),
    ROW(f64, double, "\"-Infinity\"", -INFINITY),
    ROW(f64, uint64_t, "\"NaN\"", 0x7ff8000000000000),
    ROW(f64, uint64_t, "\"-NaN\"", 0xfff8000000000000),
    ROW(f64, uint64_t, "\"NaN(0x7ffffffffffff)\"", 0x7fffffffffffffff),
    ROW(f64, uint64_t, "\"sNaN(0x7a2)\"", 0x7ff00000000007a2),
    ROW(f32, float, "0.1", 0.1F),
    ROW(f32, float, "16777216", 16777216),
    ROW(f32, float, "3.4028235e38", FLT_MAX),
    ROW(f32, float, "1e-45", FLT_TRUE_MIN),
    ROW(f32, uint32_t, "\"-sNaN(0x1)\"", 0xff800001),
#if LDBL_MANT_DIG > DBL_MANT_DIG
    ROW(wide, long double, "0", 0),
    ROW(wide, long double, "\"-0\"", -0.0L),
    ROW(wide, long double, "\"0x1p+0\"", 1),
    ROW(wide, long double, "\"-0x1.8p+3\"", -12),
    ROW(wide, long double, "\"0x1.999999999999999ap-4\"", 0x1.999999999999999ap-4L),
    ROW(wide, long double, "\"0x1.8p-16444\"", 0x1.8p-16444L),
    ROW(wide, long double, "\"Infinity\"", INFINITY),
    ROW(wide, long double, "\"NaN\"", NAN),
#endif

    ROW(string, text, "null", NULL),
    ROW(string, text, "\"\"", ""),
    ROW(string, text, "\"é/\x7f😀\"", "é/\x7f😀"),
    ROW(string, text, "\"\\\"\\\\\\b\\f\\n\\r\\t\\u001f\"", "\"\\\b\f\n\r\t\x1f"),
    ROW(string, text, "{\"base64\":\"Y2Fm6Q==\"}", "caf\xe9"),
    ROW(string, text, "{\"base64\":\"7aCA\"}", "\xed\xa0\x80"),
    ROW(string, text, "{\"base64\":\"wIA=\"}", "\xc0\x80"),
    ROW(chars4, four_chars, "\"ab\"", "ab"),
    ROW(chars4, four_chars, "\"abcd\"", 'a', 'b', 'c', 'd'),
    ROW(chars4, four_chars, "{\"base64\":\"YQBjAA==\"}", "a\0c"),
    ROW(bytes3, three_bytes, "{\"base64\":\"+/8A\"}", 251, 255, 0),
    ROW(pair, two_floats, "[1.5,-2]", 1.5F, -2),
    ROW(line, struct line, "{\"code\":\"ab\",\"price\":0.5,\"quantity\":2}", 2, "ab", 0.5),
    ROW(flags, struct flags, "{\"level\":-4,\"mask\":31,\"on\":true}", -4, 31, true),

    COUNTED(one_line, 1, "{\"code\":\"ab\",\"price\":0.5,\"quantity\":2}", two_lines),
    COUNTED(one_line, 1, "null", NULL),
    COUNTED(one_string, 1, "[null]", (const void *)two_texts),
    COUNTED(strings, 2, "[null,\"x\"]", (const void *)two_texts),
    COUNTED(lines, 0, "[]", two_lines),
    COUNTED(lines, 3, "null", NULL),
    COUNTED(counted_chars, 2, "\"ab\"", "abc"),
    COUNTED(counted_chars, 3, "{\"base64\":\"YWIA\"}", "ab"),
    COUNTED(counted_bytes, 0, "{\"base64\":\"\"}", ""),
};

/* Other ways to say a value, which other programs may write. */
static const struct row also_read[] = {
    ROW(u64, uint64_t, "18446744073709551615", UINT64_MAX),
    ROW(u64, uint64_t, "1.8446744073709551615e19", UINT64_MAX),
    ROW(i64, int64_t, "-9223372036854775808", INT64_MIN),
    ROW(i64, int64_t, "9007199254740993.0", 9007199254740993),
    ROW(i32, int32_t, "\"-12\"", -12),
    ROW(i32, int32_t, "1E+3", 1000),
    ROW(i32, int32_t, "300e-2", 3),
    ROW(u8, uint8_t, "-0", 0),
    ROW(u8, uint8_t, "0e99999999999999999999", 0),
    ROW(signed_char, int8_t, "233", -23),
    ROW(unsigned_char, uint8_t, "-23", 233),
    ROW(boolean, bool, "1", true),
    ROW(boolean, bool, "0", false),
    ROW(colour, enum colour, "\"VERDANT\"", GREEN),
    ROW(colour, enum colour, "-1", RED),
    ROW(f64, double, "-0", -0.0),
    ROW(f64, double, "-0.0", -0.0),
    ROW(f64, double, "100000000000000000000000", 1e23),
    ROW(f64, double, "\"18446744073709551615\"", 0x1p64),
    ROW(f64, double, "\"0x1.8p+3\"", 12),
    ROW(f64, double, "1e-999", 0),
    /* Rounding to a double first would give 1. */
    ROW(f32, float, "1.00000005960464477539062500001", 0x1.000002p0F),
    ROW(wide, long double, "0.1", 0.1L),
    ROW(string, text, "\"\\u0041\\u00e9\\u20AC\\/\\ud83d\\ude00\"", "Aé€/😀"),
    ROW(string, text, "\"\\ud836\\udc00\"", "\xf0\x9d\xa0\x80"),
    ROW(string, text, "{\"base64\":\"YW\\r\\nJj\\n\"}", "abc"),
    ROW(chars4, four_chars, "[97,0,0,0]", "a"),
    ROW(bytes3, three_bytes, " [ 1,\t2 ,\r\n255 ] ", 1, 2, 255),
    ROW(line, struct line, "{\"price\":2,\"c\\u006fde\":\"x\"}", 1, "x", 2),
    ROW(flags, struct flags, "{\"on\":0,\"level\":3}", 3, 9, false),
};

static void check_row(const struct row *row, bool is_written)
{
    const struct async_function *function = RETURNING(row->schema);
    struct async_reason reason = {""};
    struct arena arena = {0};
    char expected[200], *json = NULL;
    void *value;
    size_t length = (size_t)snprintf(expected, sizeof expected, "{\"result\":%s}", row->json);
    bool is_right = async__decode_result(function, expected, length, row->count, &arena, &value,
                                         &reason) == 0 &&
                    same_value(row->schema, row->value, value, row->count) &&
                    async__encode_result(function, row->value, row->count, &json, &reason) == 0 &&
                    (strcmp(json, expected) == 0) == is_written;
    if (!is_right)
        fprintf(stderr, "%s: wrote %s; %s\n", expected, json ? json : "nothing", reason.text);
    CU_ASSERT(is_right);
    free(json);
    async__arena_free(&arena);
}

static void check_rows(void)
{
    for (size_t i = 0; i < sizeof written / sizeof *written; i++)
        check_row(&written[i], true);
    for (size_t i = 0; i < sizeof also_read / sizeof *also_read; i++)
        check_row(&also_read[i], false);
}

TEST(values_have_their_version_1_form)
{
    check_rows();
}

/*
 * The makefile builds this locale, whose decimal point is a character of two bytes. LOCPATH is set
 * only to load it: while it is set, glibc leaks in newlocale, which json-c calls for every text.
 */
TEST(the_locale_changes_nothing)
{
    const char *folder = getenv("TEST_LOCALES");
    CU_ASSERT(folder && setenv("LOCPATH", folder, true) == 0);
    CU_ASSERT_PTR_NOT_NULL(setlocale(LC_NUMERIC, "ps_AF.UTF-8"));
    unsetenv("LOCPATH");
    CU_ASSERT_STRING_NOT_EQUAL(localeconv()->decimal_point, ".");
    check_rows();
    CU_ASSERT_PTR_NOT_NULL(setlocale(LC_NUMERIC, "C"));
}

static void check_arguments(const struct async_schema *schema, const char *given,
                            const char *expected)
{
    struct async_reason reason;
    struct arena arena = {0};
    void *frame;
    char *json;
    CU_ASSERT_FATAL(async__decode_arguments(TAKING(schema), given, strlen(given), &arena, &frame,
                                            &reason) == 0);
    CU_ASSERT_FATAL(async__encode_arguments(TAKING(schema), frame, &json, &reason) == 0);
    CU_ASSERT_STRING_EQUAL(json, expected);
    free(json);
    async__arena_free(&arena);
}

TEST(arguments_are_one_object_in_the_order_of_their_names)
{
    check_arguments(
        &order, "\xef\xbb\xbf { \"n\": 1, \"lines\": null, \"chars\": \"a\" }\n",
        "{\"bytes\":null,\"chars\":\"a\",\"lines\":null,\"n\":1,\"title\":\"untitled\"}");
    check_arguments(&order, "{\"title\":null,\"n\":-5,\"lines\":null}",
                    "{\"bytes\":null,\"chars\":null,\"lines\":null,\"n\":-5,\"title\":null}");
    check_arguments(&(struct async_schema){ASYNC_SORT_STRUCT, .align = 1}, "{ }", "{}");
}

TEST(a_void_result_is_an_empty_object)
{
    struct async_reason reason;
    struct arena arena = {0};
    void *result = &arena;
    char *json;
    CU_ASSERT_FATAL(async__encode_result(RETURNING(NULL), NULL, 1, &json, &reason) == 0);
    CU_ASSERT_STRING_EQUAL(json, "{}");
    CU_ASSERT(async__decode_result(RETURNING(NULL), json, 2, 1, &arena, &result, &reason) == 0);
    CU_ASSERT_PTR_NULL(result);
    free(json);
    async__arena_free(&arena);
}
