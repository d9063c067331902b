/* Texts that do not fit, and the reason that each is given. */
#include "harness.h"
#include "schemas.h"

#include <stdlib.h>

struct refusal {
    const struct async_schema *schema;
    const char *json;
    const char *reason; /* how it starts */
};

/* Each is the value of "result". */
static const struct refusal values[] = {
    {&i8, "128", "result: 128 is out of the range -128 to 127"},
    {&i8, "-129", "result: -129 is out of the range"},
    {&u32, "-1", "result: -1 is out of the range 0 to 4294967295"},
    {&u64, "18446744073709551616", "result: 18446744073709551616 is out of the range"},
    {&u64, "\"18446744073709551616\"", "result: 18446744073709551616 is out of the range"},
    {&i64, "-9223372036854775809", "result: -9223372036854775809 is out of the range"},
    {&i64, "9223372036854775808", "result: 9223372036854775808 is out of the range"},
    {&i64, "1e99999999999999999999", "result: 1e99999999999999999999 is out of the range"},
    {&i32, "3.5", "result: expected an integer, but found 3.5"},
    {&i32, "3.0000000000000000000001", "result: expected an integer"},
    {&i32, "1e-400", "result: expected an integer"},
    {&i32, "\"3.0\"", "result: expected an integer, but found \"3.0\""},
    {&i32, "\"0x1p0\"", "result: expected an integer"},
    {&i32, "\" 3\"", "result: expected an integer"},
    {&i32, "\"\"", "result: expected an integer"},
    {&i32, "null", "result: expected an integer, but found null"},
    {&i32, "true", "result: expected an integer, but found true"},
    {&i32, "[1]", "result: expected an integer, but found an array"},
    {&i32, "\"\\u001b[2J\\u009b\"",
     "result: expected an integer, but found \"\\x1b[2J\\xc2\\x9b\""},
    {&signed_char, "256", "result: 256 is out of the range -128 to 255"},
    {&unsigned_char, "-129", "result: -129 is out of the range -128 to 255"},
    {&boolean, "2", "result: expected true or false, but found 2"},
    {&boolean, "\"1\"", "result: expected true or false"},
    {&colour, "\"BLUE\"",
     "result: expected one of the enum's names, or an integer, but found \"BLUE"},
    {&colour, "2147483648", "result: 2147483648 is out of the range"},
    {&f32, "3.5e38", "result: 3.5e38 is out of the range of a float"},
    {&f32, "\"NaN(0x400000)\"", "result: NaN(0x400000) is out of the range of a float"},
    {&f64, "-1e309", "result: -1e309 is out of the range of a double"},
    {&wide, "\"0x1p+16384\"", "result: 0x1p+16384 is out of the range of a"},
    {&f64, "\"sNaN(0x0)\"", "result: expected a number"},
    {&f64, "\"sNaN\"", "result: expected a number"},
    {&f64, "\"inf\"", "result: expected a number"},
    {&f64, "\"1,5\"", "result: expected a number"},
    {&f64, "null", "result: expected a number, but found null"},
    {&string, "5", "result: expected a string, but found 5"},
    {&string, "[97]", "result: expected a string, but found an array"},
    {&string, "\"a\\u0000b\"", "result: a string or a name may not hold a NUL"},
    {&string, "{\"base64\":\"YQBi\"}", "result: a string may not hold a NUL"},
    {&string, "\"\\ud800\"", "result: \\ud800 is a lone surrogate"},
    {&string, "\"\\ud800\\u0041\"", "result: \\ud800 is a lone surrogate"},
    {&string, "\"\\udc00\\udc00\"", "result: \\udc00 is a lone surrogate"},
    {&string, "\"\xff\"", "result: not valid JSON: expected UTF-8 at byte 12, but found `\\xff"},
    {&string, "\"\xf4\x90\x80\x80\"", "result: not valid JSON: expected UTF-8"},
    {&string, "\"a\nb\"", "result: not valid JSON: expected a closing quote"},
    {&string, "\"\\x41\"", "result: not valid JSON: expected an escape sequence"},
    {&string, "{\"base64\":\"YQ\"}", "result: expected base64, but found \"YQ\""},
    {&string, "{\"base64\":\"YR==\"}", "result: expected base64"},
    {&string, "{\"base64\":\"YQ==YQ==\"}", "result: expected base64"},
    {&string, "{\"base64\":\"A===\"}", "result: expected base64"},
    {&string, "{\"base64\":\"-_-_\"}", "result: expected base64"},
    {&string, "{\"base64\":null}", "result: expected base64, but found null"},
    {&string, "{\"base64\":\"\",\"base64\":\"\"}", "result: an object here must have the one"},
    {&string, "{}", "result: an object here must have the one member \"base64\""},
    {&chars4, "\"abcde\"", "result: its length is 5, but must be at most 4"},
    {&chars4, "{\"base64\":\"YWJj\"}", "result: its length is 3, but must be 4"},
    {&chars4, "null", "result: expected a string, but found null"},
    {&bytes3, "\"YWJj\"", "result: expected {\"base64\": ...} or an array"},
    {&bytes3, "[1,2,256]", "result[2]: 256 is out of the range 0 to 255"},
    {&pair, "[1]", "result: its length is 1, but must be 2"},
    {&pair, "[1,2,3]", "result: its length is 3, but must be 2"},
    {&flags, "{\"level\":4,\"on\":true}", "result.level: 4 is out of the range of the bit-field"},
    {&flags, "{\"level\":0,\"mask\":32,\"on\":1}", "result.mask: 32 is out of the range of the"},
    {&one_line, "[]", "result: expected an object, but found an array"},
    {&lines, "[]", "result: its length is 0, but its count is 1"},
    {NULL, "1", "result: the function returns no such value"},

    {&f64, "NaN", "result: not valid JSON: expected a value at byte 11, but found `NaN}`"},
    {&f64, "-Infinity", "result: not valid JSON"},
    {&f64, "1.", "result: not valid JSON"},
    {&f64, ".5", "result: not valid JSON"},
    {&f64, "1e+", "result: not valid JSON"},
    {&f64, "0x1p0", "result: not valid JSON"},
    {&i32, "007", "result: not valid JSON"},
    {&i32, "+1", "result: not valid JSON"},
    {&i32, "/**/1", "result: not valid JSON"},
    {&i32, "\f1", "result: not valid JSON"},
    {&boolean, "True", "result: not valid JSON"},
    {&string, "'a'", "result: not valid JSON"},
    {&pair, "[1,2,]", "result[2]: not valid JSON"},
    {&pair, "[1 2]", "result: not valid JSON: expected a comma or ]"},
};

#define LINE "{\"code\":\"\",\"price\":1}"

static const struct refusal arguments[] = {
    {&order, "", "not valid JSON: the text is empty"},
    {&order, "null", "expected an object, but found null"},
    {&order, "7", "expected an object, but found 7"},
    {&order, "[]", "expected an object, but found an array"},
    {&order, "{\"n\":0,\"lines\":[]} x", "not valid JSON: expected the end of the text at byte 20"},
    {&order, "{\"n\":0,\"lines\":[],}", "not valid JSON: expected a name in double quotes"},
    {&order, "{'n':0}", "not valid JSON: expected a name in double quotes"},
    {&order, "{\"n\" 0}", "n: not valid JSON: expected a colon"},
    {&order, "{\"n\":0", "not valid JSON: expected a comma or }, but the text ends"},
    {&order, "{\"lines\":[]}", "n: it is missing, and has no default"},
    {&order, "{\"n\":0,\"lines\":[],\"name\":\"x\"}", "name: the function has no such parameter"},
    {&order, "{\"\":0}", "\"\": the function has no such parameter"},
    {&order, "{\"0:n\":0}", "0:n: the function has no such parameter"},
    {&order, "{\"n\":0,\"lines\":[],\"\\u006e\":0}", "n: it is given twice"},
    {&order, "{\"n\\u0000x\":0,\"lines\":[]}", "a string or a name may not hold a NUL"},
    {&order, "{\"lines\":[" LINE "],\"n\":2}", "lines: its length is 1, but its count is 2"},
    {&order, "{\"lines\":[],\"n\":-1}", "lines: the count that the other arguments give is"},
    {&order, "{\"lines\":null,\"chars\":\"ab\",\"n\":3}", "chars: its length is 2, but its count"},
    {&order, "{\"n\":2,\"lines\":[" LINE ",{\"code\":\"\",\"price\":\"low\"}]}",
     "lines[1].price: expected a number, but found \"low\""},
    {&order, "{\"n\":1,\"lines\":[{\"cost\":1}]}", "lines[0].cost: the struct has no such member"},
};

static void check_reason(const char *json, int error, const char *reason, const char *expected)
{
    bool is_right = error == ASYNC_EMISMATCH && strncmp(reason, expected, strlen(expected)) == 0;
    if (!is_right)
        fprintf(stderr, "%s: error %d, %s\n", json, error, reason);
    CU_ASSERT(is_right);
}

TEST(a_bad_value_is_refused_with_its_place_and_the_cause)
{
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        struct async_reason reason = {""};
        struct arena arena = {0};
        char json[200];
        void *result;
        size_t length = (size_t)snprintf(json, sizeof json, "{\"result\":%s}", values[i].json);
        int error = async__decode_result(RETURNING(values[i].schema), json, length, 1, &arena,
                                         &result, &reason);
        check_reason(json, error, reason.text, values[i].reason);
        async__arena_free(&arena);
    }
}

/* The text is copied, so that a sanitizer sees a read past its end. */
static void check_arguments(const struct async_schema *schema, const char *json, size_t length,
                            const char *expected)
{
    struct async_reason reason = {""};
    struct arena arena = {0};
    void *frame;
    char *exact = malloc(length ? length : 1);
    if (!exact)
        abort();
    memcpy(exact, json, length);
    int error = async__decode_arguments(TAKING(schema), exact, length, &arena, &frame, &reason);
    check_reason(json, error, reason.text, expected);
    async__arena_free(&arena);
    free(exact);
}

TEST(bad_arguments_are_refused_with_their_place_and_the_cause)
{
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++)
        check_arguments(arguments[i].schema, arguments[i].json, strlen(arguments[i].json),
                        arguments[i].reason);
}

TEST(a_text_that_is_cut_short_or_followed_by_a_nul_is_refused)
{
    static const char json[] = "{\"title\":\"é\\ud83d\\ude00\\n\",\"n\":-1.0e+0,\"lines\":null}";
    for (size_t length = 0; length <= sizeof json; length++)
        if (length != strlen(json))
            check_arguments(&order, json, length, "");
}

TEST(a_default_is_not_read_past_its_end)
{
    static const char *const fallback = "ab";
    const struct async_member members[] = {{"chars", &counted_chars, offsetof(struct order, chars),
                                            .fallback = (const void *)&fallback},
                                           {"n", &i64, .offset = offsetof(struct order, n)}};
    struct async_schema schema = order;
    schema.members = members;
    schema.count = 2;
    check_arguments(&schema, "{\"n\":9}", 7, "chars: it is missing, and its default is not known");
}
