#include "compare.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool same_elements(const struct async_schema *element, const char *one, const char *other,
                          size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!same_value(element, one + i * element->size, other + i * element->size, 1))
            return false;
    return true;
}

static bool same_members(const struct async_schema *schema, const char *one, const char *other)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct async_member *member = &schema->members[i];
        size_t count = 1;
        if (member->schema->count_in && !member->schema->count_in(one, &count))
            count = 0;
        if (member->get
                ? member->get(one) != member->get(other)
                : !same_value(member->schema, one + member->offset, other + member->offset, count))
            return false;
    }
    return true;
}

static bool same_target(const struct async_schema *schema, const void *one, const void *other,
                        size_t count)
{
    const char *first, *second;
    memcpy((void *)&first, one, sizeof first);
    memcpy((void *)&second, other, sizeof second);
    if (!first || !second)
        return first == second;
    if (schema->sort == ASYNC_SORT_STRING)
        return strcmp(first, second) == 0;
    return (uintptr_t)second % schema->element->align == 0 &&
           same_elements(schema->element, first, second, count);
}

bool same_value(const struct async_schema *schema, const void *one, const void *other, size_t count)
{
    if (schema->sort == ASYNC_SORT_STRING || schema->sort == ASYNC_SORT_POINTER)
        return same_target(schema, one, other, count);
    if (schema->sort == ASYNC_SORT_ARRAY)
        return same_elements(schema->element, one, other, schema->count);
    if (schema->sort == ASYNC_SORT_STRUCT)
        return same_members(schema, one, other);
    bool is_x87 = LDBL_MANT_DIG == 64 && schema->size > sizeof(double);
    return memcmp(one, other, is_x87 ? 10 : schema->size) == 0;
}

/* `count` is NULL for arguments. */
static int encode(const struct async_function *function, const void *value, const size_t *count,
                  char **json, struct async_reason *reason)
{
    return count ? async__encode_result(function, value, *count, json, reason)
                 : async__encode_arguments(function, value, json, reason);
}

static bool survives(const struct async_function *function, const struct async_schema *schema,
                     const void *value, const size_t *count)
{
    struct async_reason reason = {"the value or its text has changed"};
    struct arena arena = {0};
    char *json = NULL, *again = NULL;
    void *copy = NULL;
    bool is_same =
        encode(function, value, count, &json, &reason) == 0 &&
        (count ? async__decode_result(function, json, strlen(json), *count, &arena, &copy, &reason)
               : async__decode_arguments(function, json, strlen(json), &arena, &copy, &reason)) ==
            0 &&
        (uintptr_t)copy % schema->align == 0 &&
        same_value(schema, value, copy, count ? *count : 1) &&
        encode(function, copy, count, &again, &reason) == 0 && strcmp(json, again) == 0;
    if (!is_same)
        fprintf(stderr, "%s: %.500s\n", reason.text, json ? json : "");
    free(json);
    free(again);
    async__arena_free(&arena);
    return is_same;
}

bool arguments_survive(const struct async_function *function, const void *frame)
{
    return survives(function, function->signature->arguments, frame, NULL);
}

bool result_survives(const struct async_function *function, const void *result, size_t count)
{
    return survives(function, function->signature->result, result, &count);
}
