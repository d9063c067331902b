/* A failed allocation gives ASYNC_ENOMEM, and never a wrong value or a mismatch. */
#include "compare.h"
#include "harness.h"
#include "schemas.h"
#include "wrap.h"

#include <json-c/json.h>
#include <stdlib.h>

static unsigned countdown; /* the allocation that brings it to 0 fails */
static void (*damage)(json_object *tree);

static bool fails(void)
{
    return countdown && --countdown == 0;
}

WRAP(void *, malloc, size_t size)
{
    return fails() ? NULL : real_malloc(size);
}

WRAP(void *, realloc, void *memory, size_t size)
{
    return fails() ? NULL : real_realloc(memory, size);
}

WRAP(json_object *, json_tokener_parse_ex, json_tokener *tokener, const char *text, int length)
{
    json_object *tree = real_json_tokener_parse_ex(tokener, text, length);
    if (damage)
        damage(tree);
    return tree;
}

TEST(each_allocation_may_fail)
{
    struct line many[100] = {{0}};
    struct order frame = {.lines = many, .n = 100, .title = "title"};
    unsigned failures = 0;
    for (int error = ASYNC_ENOMEM; error == ASYNC_ENOMEM; failures++) {
        struct async_reason reason;
        struct arena arena = {0};
        char *json = NULL;
        void *copy = NULL;
        countdown = failures + 1;
        error = async__encode_arguments(TAKING(&order), &frame, &json, &reason);
        if (!error)
            error =
                async__decode_arguments(TAKING(&order), json, strlen(json), &arena, &copy, &reason);
        CU_ASSERT(error == (countdown ? 0 : ASYNC_ENOMEM));
        countdown = 0;
        CU_ASSERT(error || same_value(&order, &frame, copy, 1));
        free(json);
        async__arena_free(&arena);
    }
    CU_ASSERT(failures > 5);
}

static void drop_first_member(json_object *tree)
{
    struct lh_table *members = json_object_get_object(tree);
    lh_table_delete_entry(members, lh_table_head(members));
}

static void cut_first_string(json_object *tree)
{
    json_object_set_string(lh_entry_v(lh_table_head(json_object_get_object(tree))), "ab");
}

/* json-c 0.16 does both of these when it is short of memory. */
TEST(what_the_parser_loses_is_noticed)
{
    static const char json[] = "{\"title\":\"abc\",\"n\":0,\"lines\":null}";
    for (int i = 0; i < 2; i++) {
        struct async_reason reason;
        struct arena arena = {0};
        void *frame;
        damage = i ? drop_first_member : cut_first_string;
        CU_ASSERT(async__decode_arguments(TAKING(&order), json, strlen(json), &arena, &frame,
                                          &reason) == ASYNC_ENOMEM);
        damage = NULL;
        async__arena_free(&arena);
    }
}
