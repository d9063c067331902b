/*
 * A libFuzzer target. Its input is decoded as arguments, and as the value of each type of result.
 * What is accepted must survive being encoded and decoded again. What is refused must be a mismatch
 * with a printable reason.
 */
#include "codec/text.h"
#include "compare.h"
#include "schemas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 2 /* of a result's elements */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_refusal(int error, const struct async_reason *reason)
{
    size_t length = strlen(reason->text);
    if (error != ASYNC_EMISMATCH || !length || !async__is_printable(reason->text, length)) {
        fprintf(stderr, "error %d: %s\n", error, reason->text);
        abort();
    }
}

static void try_results(const char *json, size_t length, struct arena *arena)
{
    for (const struct async_schema *const *schema = results; *schema; schema++) {
        struct async_reason reason;
        void *result;
        size_t count = (*schema)->count_in ? COUNT : 1;
        int error =
            async__decode_result(RETURNING(*schema), json, length, count, arena, &result, &reason);
        if (error)
            check_refusal(error, &reason);
        else if (!result_survives(RETURNING(*schema), result, count))
            abort();
        /* The syntax is the same for every type. */
        if (error && strstr(reason.text, "not valid JSON"))
            break;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct async_reason reason;
    struct arena arena = {0};
    void *frame;
    int error =
        async__decode_arguments(TAKING(&order), (const char *)data, size, &arena, &frame, &reason);
    if (error)
        check_refusal(error, &reason);
    else if (!arguments_survive(TAKING(&order), frame))
        abort();

    static const char head[] = "{\"result\":";
    char *json = malloc(sizeof head + size);
    if (!json)
        abort();
    *(char *)mempcpy(stpcpy(json, head), data, size) = '}';
    try_results(json, sizeof head + size, &arena);
    free(json);
    async__arena_free(&arena);
    return 0;
}
