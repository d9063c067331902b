/* Random values come back exactly. The seeds are fixed, so a failure can be repeated. */
#include "compare.h"
#include "harness.h"
#include "sample.h"
#include "schemas.h"

enum {
    ROUNDS = 2000
};

TEST(every_result_survives)
{
    struct sampler sampler = {.seed = {1}};
    for (const struct async_schema *const *schema = results; *schema; schema++) {
        bool survives = true;
        for (size_t round = 0; round < ROUNDS && survives; round++) {
            size_t count = (*schema)->count_in ? round % 6 : 1;
            survives =
                result_survives(RETURNING(*schema), sample_value(&sampler, *schema, count), count);
            async__arena_free(&sampler.arena);
        }
        CU_ASSERT(survives);
    }
}

TEST(every_frame_survives)
{
    struct sampler sampler = {.seed = {2}};
    bool survives = true;
    for (size_t round = 0; round < ROUNDS && survives; round++) {
        survives = arguments_survive(TAKING(&order), sample_frame(&sampler, &order));
        async__arena_free(&sampler.arena);
    }
    CU_ASSERT(survives);
}

/* The gap between doubles changes at each power of two, and NaNs follow the last. */
TEST(the_neighbours_of_every_power_of_two_survive)
{
    bool survives = true;
    for (uint64_t exponent = 0; exponent < 2048 && survives; exponent++)
        for (uint64_t step = 0; step < 3 && survives; step++)
            survives =
                result_survives(RETURNING(&f64), &(uint64_t){(exponent << 52) + step - 1}, 1);
    CU_ASSERT(survives);
}

TEST(a_struct_may_have_many_members)
{
    struct async_member members[100];
    char names[100][4];
    for (unsigned i = 0; i < 100; i++) {
        (void)snprintf(names[i], sizeof names[i], "m%02u", i);
        members[i] = (struct async_member){names[i], &u8, .offset = i};
    }
    struct async_schema schema = {ASYNC_SORT_STRUCT, .size = 100, .align = 1, .count = 100,
                                  .members = members};
    struct sampler sampler = {.seed = {3}};
    CU_ASSERT(arguments_survive(TAKING(&schema), sample_frame(&sampler, &schema)));
    async__arena_free(&sampler.arena);
}
