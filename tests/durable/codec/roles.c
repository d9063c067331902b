/* Keys, priorities and messages as they are stored. The keys are part of version 1. */
#include "codec/codec.h"
#include "harness.h"

#include <stdlib.h>

/* The function's second parameter has the role, and is the whole frame. */
#define WITH_ROLE(ROLE, Type)                \
    (&(struct async_function){               \
        .parameter_count = 2,                \
        .parameters = (struct async_slot[]){ \
            {.offset = 64},                  \
            {.size = sizeof(Type), .role = ASYNC_ROLE_##ROLE, .is_signed = (Type)-1 < (Type)1}}})

static bool has_key(const struct async_function *function, const void *frame, const char *expected)
{
    char key[CODEC_KEY_SIZE];
    return async__stored_key(function, frame, key) && strcmp(key, expected) == 0;
}

static bool string_has_key(const char *text, const char *expected)
{
    return has_key(WITH_ROLE(STRING_KEY, uintptr_t), (void *)&text, expected);
}

TEST(equal_numbers_have_one_key_whatever_their_types)
{
    CU_ASSERT(has_key(WITH_ROLE(NUMBER_KEY, uint8_t), &(uint8_t){200}, "n:200"));
    CU_ASSERT(has_key(WITH_ROLE(NUMBER_KEY, int64_t), &(int64_t){200}, "n:200"));
    CU_ASSERT(has_key(WITH_ROLE(NUMBER_KEY, int16_t), &(int16_t){-1}, "n:-1"));
    CU_ASSERT(has_key(WITH_ROLE(NUMBER_KEY, uint64_t), &(uint64_t){UINT64_MAX}, "n:-1"));
    CU_ASSERT(has_key(WITH_ROLE(NUMBER_KEY, uint32_t), &(uint32_t){UINT32_MAX}, "n:4294967295"));
    CU_ASSERT(has_key(WITH_ROLE(POINTER_KEY, uintptr_t), &(uintptr_t){200}, "p:200"));
    CU_ASSERT(!async__stored_key(WITH_ROLE(PRIORITY, int), &(int){1}, (char[CODEC_KEY_SIZE]){0}));
}

TEST(a_string_key_is_its_text_or_its_hash)
{
    CU_ASSERT(string_has_key(NULL, "null"));
    CU_ASSERT(string_has_key("", "s:"));
    CU_ASSERT(string_has_key("null", "s:null"));
    CU_ASSERT(string_has_key("Zoë 200", "s:Zoë 200"));
    CU_ASSERT(string_has_key("a\n", "h:0880954523ab1be95aa0733055b71a5a"));
    CU_ASSERT(string_has_key("caf\xe9", "h:697f844278757277b806e97b512d9ea4"));

    char text[CODEC_KEY_SIZE + 1] = "s:";
    memset(text + 2, 'x', 253);
    CU_ASSERT(string_has_key(text + 2, text));
    text[255] = 'x';
    CU_ASSERT(string_has_key(text + 2, "h:75753d4f778b1fdc7fd25c2033bf1865"));
}

TEST(a_priority_keeps_its_order)
{
    CU_ASSERT(async__stored_priority(WITH_ROLE(PRIORITY, int8_t), &(int8_t){-3}) == -3);
    CU_ASSERT(async__stored_priority(WITH_ROLE(PRIORITY, uint8_t), &(uint8_t){253}) == 253);
    CU_ASSERT(async__stored_priority(WITH_ROLE(PRIORITY, uint64_t), &(uint64_t){UINT64_MAX}) ==
              INT64_MAX);
    CU_ASSERT(async__stored_priority(WITH_ROLE(NUMBER_KEY, int), &(int){7}) == 0);
}

static bool is_stored_as(const char *text, size_t most, const char *expected)
{
    char *stored = async__storable_text(text, most);
    bool is_right = stored && strcmp(stored, expected) == 0;
    free(stored);
    return is_right;
}

TEST(stored_text_is_utf8_and_is_cut_between_characters)
{
    CU_ASSERT(is_stored_as("é\n\xff\xe2\x82", SIZE_MAX, "é\n\\xff\\xe2\\x82"));
    CU_ASSERT(is_stored_as("a€", 4, "a€"));
    CU_ASSERT(is_stored_as("a€", 3, "a"));
    CU_ASSERT(is_stored_as("a\xff", 4, "a"));
    CU_ASSERT(is_stored_as("a", 0, ""));
}
