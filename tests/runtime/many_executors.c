/* A program may make an executor for each of its thousands of tenants. */
#include "fixture.h"

#include <stdio.h>

enum {
    TENANTS = SCALED(10000)
};

static async_executor *tenants[TENANTS];

static const char *name_of(size_t tenant)
{
    static char name[32];
    (void)snprintf(name, sizeof name, "tenant-%zu", tenant);
    return name;
}

/* Returns how many names do not lead to their executor, or to NULL if it has been destroyed. */
static size_t count_misplaced(void)
{
    size_t misplaced = 0;
    for (size_t i = 0; i < TENANTS; i++)
        misplaced += async_executor_find(name_of(i)) != tenants[i];
    return misplaced;
}

static void destroy_every_other(size_t first)
{
    size_t failures = 0;
    for (size_t i = first; i < TENANTS; i += 2) {
        failures += async_executor_destroy(tenants[i]) != 0;
        tenants[i] = NULL;
    }
    CHECK_EQ(failures, 0);
}

TEST(ten_thousand_executors_are_created_found_and_destroyed)
{
    size_t missing = 0;
    for (size_t i = 0; i < TENANTS; i++) {
        struct async_config config = kind_at(i % KINDS).config;
        tenants[i] = async_executor_create(name_of(i), &config);
        missing += !tenants[i];
    }
    CHECK_EQ(missing, 0);
    CHECK_EQ(count_misplaced(), 0);
    struct async_config config = kind_at(0).config;
    CHECK(async_executor_create("TENANT-77", &config) == NULL);
    for (size_t i = 0; i < TENANTS; i += 499)
        CHECK_GIVES(async_submit(tenants[i], int, give_answer, NULL), 42);

    destroy_every_other(1);
    CHECK_EQ(count_misplaced(), 0);
    async_executor *again = async_executor_create(name_of(77), &config);
    CHECK(again && async_executor_find(name_of(77)) == again);
    CHECK_EQ(async_executor_destroy(again), 0);
    destroy_every_other(0);
    CHECK_EQ(count_misplaced(), 0);
    CHECK(async_executor_find("mail") != NULL);
}
