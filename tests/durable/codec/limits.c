/* At each limit, the encoder and the decoder accept the same values and refuse the same ones. */
#include "codec/format.h"
#include "compare.h"
#include "harness.h"
#include "schemas.h"

#include <stdlib.h>

/* `head`, `count` times `piece`, and `tail`. The caller frees it. */
static char *repeat(const char *head, const char *piece, size_t count, const char *tail)
{
    size_t length = strlen(piece);
    char *text = malloc(strlen(head) + count * length + strlen(tail) + 1);
    if (!text)
        abort();
    char *end = stpcpy(text, head);
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, piece, length);
    memcpy(end, tail, strlen(tail) + 1);
    return text;
}

static void check_not_written(const struct async_schema *schema, const void *value, size_t count,
                              const char *cause)
{
    struct async_reason reason = {""};
    char *json;
    CU_ASSERT(async__encode_result(RETURNING(schema), value, count, &json, &reason) ==
              ASYNC_EINVAL);
    CU_ASSERT_PTR_NOT_NULL(strstr(reason.text, cause));
}

/* It frees the text. */
static void check_not_read(const struct async_schema *schema, char *json, size_t count,
                           const char *cause)
{
    struct async_reason reason = {""};
    struct arena arena = {0};
    void *result;
    CU_ASSERT(async__decode_result(RETURNING(schema), json, strlen(json), count, &arena, &result,
                                   &reason) == ASYNC_EMISMATCH);
    CU_ASSERT_PTR_NOT_NULL(strstr(reason.text, cause));
    CU_ASSERT(arena.bytes <= sizeof(uint64_t));
    async__arena_free(&arena);
    free(json);
}

TEST(the_length_of_the_text_is_limited)
{
    size_t most = CODEC_MAX_TEXT - strlen("{\"result\":\"\"}");
    char *text = repeat("", "abcdefgh", most / 8, "abcdefgh");
    text[most + 1] = '\0';
    check_not_written(&string, (void *)&text, 1, "longer than the limit of 16777216 bytes");
    check_not_read(&string, repeat("{\"result\":\"", text, 1, "\"}"), 1, "longer than the limit");
    text[most] = '\0';
    CU_ASSERT(result_survives(RETURNING(&string), (void *)&text, 1));
    free(text);
}

TEST(the_number_of_values_is_limited)
{
    size_t most = FORMAT_MAX_VALUES - FORMAT_OBJECT_WEIGHT - 1;
    void *nulls = calloc(most + 1, sizeof(char *));
    CU_ASSERT(result_survives(RETURNING(&strings), (void *)&nulls, most));
    check_not_written(&strings, (void *)&nulls, most + 1, "limit of 1048576 JSON values");
    check_not_read(&strings, repeat("{\"result\":[", "null,", most, "null]}"), most + 1,
                   "result[1048567]: there are more than the limit of 1048576 JSON values");
    check_not_read(&lines, repeat("{\"result\":[", "{},", most / 4, "{}]}"), 1, "JSON values");
    free(nulls);
}

TEST(the_decoded_size_is_limited)
{
    size_t most = (CODEC_MAX_MEMORY - sizeof(void *)) / sizeof(struct page);
    void *zeros = calloc(most + 1, sizeof(struct page));
    CU_ASSERT(result_survives(RETURNING(&pages), (void *)&zeros, most));
    check_not_written(&pages, (void *)&zeros, most + 1, "67108864 bytes of memory");
    check_not_written(&pages, (void *)&zeros, SIZE_MAX / sizeof(struct page) + 2, "of memory");
    check_not_read(&pages, repeat("{\"result\":[", "{},", most, "{}]}"), most + 1, "of memory");
    free(zeros);
}

TEST(depth_is_limited)
{
    struct async_schema nested[ASYNC_MAX_STORED_DEPTH + 2] = {string};
    for (size_t i = 1; i < sizeof nested / sizeof *nested; i++)
        nested[i] =
            (struct async_schema){ASYNC_SORT_ARRAY, .size = string.size, .align = string.align,
                                  .count = 1, .element = &nested[i - 1]};
    const char *not_utf8 = "\xff";
    CU_ASSERT(result_survives(RETURNING(&nested[ASYNC_MAX_STORED_DEPTH]), (void *)&not_utf8, 1));
    check_not_written(&nested[ASYNC_MAX_STORED_DEPTH + 1], (void *)&not_utf8, 1, "of 34 levels");
    check_not_read(&i32, repeat("{\"result\":", "[", 1000000, ""), 1, "of 34 levels");
}

TEST(long_input_leaves_room_for_the_cause)
{
    char *step = repeat("{\"", "\x7f", 500, "\":");
    check_not_read(&i32, repeat("", step, 40, ""), 1, "...: the JSON is nested more deeply");
    check_not_read(&f64, repeat("{\"result\":", "1", 1201, "}"), 1, "at most 1200 characters");
    check_not_read(&f64, repeat("{\"result\":\"", "1", 5000, "\"}"), 1, "111...\"");
    free(step);
}

TEST(a_bad_count_is_refused_unless_the_pointer_is_null)
{
    struct async_reason reason;
    char *json;
    struct order frame = {.n = -1};
    CU_ASSERT(arguments_survive(TAKING(&order), &frame));
    frame.chars = "";
    CU_ASSERT(async__encode_arguments(TAKING(&order), &frame, &json, &reason) == ASYNC_EINVAL);
    CU_ASSERT_STRING_EQUAL(
        reason.text, "chars: the count that the other arguments give is negative or too large");
    check_not_written(&counted_chars, (void *)&frame.chars,
                      async__result_count(RETURNING(&counted_chars), &frame), "is negative");
}

TEST(a_result_has_the_count_that_the_arguments_give)
{
    struct order frame = {.n = 3};
    CU_ASSERT(async__result_count(RETURNING(&lines), &frame) == 3);
    CU_ASSERT(async__result_count(RETURNING(&one_line), &frame) == 1);
    CU_ASSERT(async__result_count(RETURNING(NULL), &frame) == 1);
}
