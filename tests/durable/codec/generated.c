/* The codec with the generator's own schemas. The runtime never sees these functions. */
#include "compare.h"
#include "harness.h"
#include "sample.h"
#include "sorts.async.h"
#include "wrap.h"

#include <complex.h>

const struct async_provider async_durable_executors_need_libasyncgen_durable = {0};

static struct async_function *const *functions;

static struct {
    const struct async_function *function;
    char *json;
    char key[CODEC_KEY_SIZE];
    int64_t priority;
} last;

WRAP(void, async_stub_register, struct async_module *module)
{
    functions = module->functions;
}

/* It records the call, and gives no future. */
WRAP(async_future *, async_stub_submit, struct async_function *function, void *frame)
{
    struct async_reason reason;
    last.function = function;
    CU_ASSERT(async__encode_arguments(function, frame, &last.json, &reason) == 0);
    async__stored_key(function, frame, last.key);
    last.priority = async__stored_priority(function, frame);
    return NULL;
}

/* The stubs refer to these two, but only the runtime would call them. */
struct letter *copy_letter(const struct letter *letter)
{
    (void)letter;
    abort();
}

void free_letter(struct letter *letter)
{
    (void)letter;
    abort();
}

static void check_last(const char *expected)
{
    bool is_right = last.json && strcmp(last.json, expected) == 0;
    if (!is_right)
        fprintf(stderr, "wrote %s\n", last.json ? last.json : "nothing");
    CU_ASSERT(is_right);
    free(last.json);
    last.json = NULL;
}

static void check_call(const void *future, const char *expected)
{
    CU_ASSERT_PTR_NULL(future);
    check_last(expected);
}

TEST(numbers_are_stored_by_parameter_name)
{
    check_call(nothing_async(), "{}");
    check_call(integers_async(-1, 65535, -7, INT64_MIN, UINT64_MAX, 'A', true, 200),
               "{\"big\":\"-9223372036854775808\",\"huge\":\"18446744073709551615\",\"key\":-7,"
               "\"letter\":65,\"rank\":200,\"small\":65535,\"tiny\":-1,\"yes\":true}");
    CU_ASSERT_STRING_EQUAL(last.key, "n:-7");
    CU_ASSERT(last.priority == 200);
    check_call(floats_async(0.1F, 0.1, 12, 1.5 - 2 * I),
               "{\"both\":[1.5,-2],\"single\":0.1,\"twice\":0.1,\"wide\":\"0x1.8p+3\"}");
}

TEST(pointers_are_stored_as_what_they_point_to)
{
    check_call(arrays_async((int[]){1, 2, 3}, "abc", "abc", 2),
               "{\"bytes\":{\"base64\":\"YWI=\"},\"chars\":\"ab\",\"n\":2,\"values\":[1,2]}");
    check_call(post_async(&(struct letter){"Ada", 2}), "{\"letter\":{\"pages\":2,\"to\":\"Ada\"}}");
}

#define PARCEL                                                                     \
    "\"is_fragile\":true,\"label\":[\"a\",\"bc\"],\"seal\":{\"base64\":\"AQI=\"}," \
    "\"sent\":{\"tv_nsec\":9,\"tv_sec\":8},\"speed\":\"SLOW\",\"tilt\":-4"

TEST(an_older_call_gets_the_defaults)
{
    static const char whole[] =
        "{\"note\":\"none\",\"parcel\":{\"is_fragile\":true,\"label\":[\"a\",\"bc\"],\"layer\":5,"
        "\"seal\":{\"base64\":\"AQI=\"},\"sent\":{\"tv_nsec\":9,\"tv_sec\":8},\"size\":[30,20],"
        "\"speed\":\"SLOW\",\"tilt\":-4},\"speed\":\"FAST\"}";
    check_call(
        ship_async((struct parcel){{30, 20}, {"a", "bc"}, {1, 2}, {-4, 5, true, SLOW}, {8, 9}},
                   FAST, "none"),
        whole);
    CU_ASSERT_STRING_EQUAL(last.key, "s:none");

    static const char older[] = "{\"parcel\":{" PARCEL "}}";
    struct async_reason reason;
    struct arena arena = {0};
    void *frame;
    CU_ASSERT_FATAL(
        async__decode_arguments(last.function, older, strlen(older), &arena, &frame, &reason) == 0);
    CU_ASSERT(async__encode_arguments(last.function, frame, &last.json, &reason) == 0);
    check_last(whole);
    async__arena_free(&arena);
}

TEST(random_calls_and_results_survive)
{
    struct sampler sampler = {.seed = {4}};
    size_t index = 0;
    for (; functions[index]; index++) {
        const struct async_function *function = functions[index];
        const struct async_signature *signature = function->signature;
        CU_ASSERT(signature->arguments->size >= function->frame_size);
        bool survives = true;
        for (int round = 0; round < 500 && survives; round++) {
            void *frame = sample_frame(&sampler, signature->arguments);
            size_t count = async__result_count(function, frame);
            survives = arguments_survive(function, frame) &&
                       (!signature->result ||
                        result_survives(function, sample_value(&sampler, signature->result, count),
                                        count));
            async__arena_free(&sampler.arena);
        }
        CU_ASSERT(survives);
    }
    CU_ASSERT(index == 7);
}
