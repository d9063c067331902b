/* Each allocation fails in turn. The linker sends the settings' allocations here. */
#include "harness.h"
#include "settings/settings.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);

static unsigned until_failure; /* 0 for none */

static bool fails(void)
{
    return until_failure && !--until_failure;
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails() ? NULL : __real_realloc(old, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(resolving_survives_the_failure_of_any_allocation)
{
    static const char text[] = "[a]\n[b]\n[c]\n[d]\ne.type=sync\n[f]\n[g]\nh.type=sync\n[i]";
    struct settings_source source = {"a.ini", text, sizeof text - 1};
    unsigned nth = 0;
    for (bool failed = true; failed;) {
        struct settings settings;
        struct settings_errors errors;
        until_failure = ++nth;
        int status =
            async__settings_resolve(&(struct settings_layers){.file = &source}, &settings, &errors);
        failed = !until_failure;
        CU_ASSERT_EQUAL(status, failed ? ASYNC_ENOMEM : 0);
        CU_ASSERT_EQUAL(settings.count, failed ? 0 : 10);
        CU_ASSERT_EQUAL(strstr(errors.text, "error: out of memory") != NULL, failed);
        async__settings_free(&settings);
    }
    until_failure = 0;
    CU_ASSERT(nth > 3);
}

TEST(resolving_policies_survives_the_failure_of_any_allocation)
{
    static const char text[] =
        "[default]\nmax-retries=1\n[function a]\n[function b]\n[function c]\n"
        "function.d.timeout=1s\n[function e]\n[function f]\n[function g]";
    static const struct marked_function owner = {"owner", "default", 1, true, false};
    struct settings_source source = {"a.ini", text, sizeof text - 1};
    char *variables[] = {"ASYNC_FUNCTION_H_TIMEOUT=1s", NULL};
    struct settings_layers layers = {&source, 1, NULL, variables, 2, &owner, 1};
    unsigned nth = 0;
    for (bool failed = true; failed;) {
        struct settings settings;
        struct settings_errors errors;
        until_failure = ++nth;
        int status = async__settings_resolve(&layers, &settings, &errors);
        failed = !until_failure;
        CU_ASSERT_EQUAL(status, failed ? ASYNC_ENOMEM : 0);
        CU_ASSERT_EQUAL(settings.function_count, failed ? 0 : 9);
        CU_ASSERT_EQUAL(settings.warnings == NULL, failed);
        async__settings_free(&settings);
    }
    until_failure = 0;
    CU_ASSERT(nth > 9);
}

static struct settings settings_from(const char *text)
{
    struct settings_source source = {"a.ini", text, strlen(text)};
    struct settings settings;
    struct settings_errors errors;
    CU_ASSERT_EQUAL(
        async__settings_resolve(&(struct settings_layers){.file = &source}, &settings, &errors), 0);
    return settings;
}

TEST(a_supplement_adds_what_is_missing_or_else_nothing)
{
    struct settings settings = settings_from("[a]\ntimeout=1ns\n[function f]\nmax-retries=1");
    struct settings more = settings_from("[A]\ntimeout=2ns\n[b]\ntimeout=3ns\n"
                                         "[function f]\nmax-retries=2\nconcurrency-limit=4\n"
                                         "[function g]\nmax-retries=5");
    for (unsigned nth = 1; nth <= 2; nth++) {
        until_failure = nth;
        CU_ASSERT_EQUAL(async__settings_supplement(&settings, &more), ASYNC_ENOMEM);
        CU_ASSERT(settings.count == 2 && settings.function_count == 1);
    }
    CU_ASSERT_EQUAL(async__settings_supplement(&settings, &more), 0);
    until_failure = 1;
    struct settings_policy f = async__settings_policy(&settings, "f", "a");
    struct settings_policy g = async__settings_policy(&settings, "g", "b");
    CU_ASSERT_EQUAL(until_failure, 1); /* a lookup allocates nothing */
    until_failure = 0;
    CU_ASSERT(f.timeout == 1 && f.max_retries == 1 && f.concurrency_limit == 4);
    CU_ASSERT(g.timeout == 3 && g.max_retries == 5);
    async__settings_free(&settings);
    async__settings_free(&more);
}

TEST(a_stores_address_is_owned_and_survives_the_failure_of_any_allocation)
{
    static const char text[] = "[a]\ntype=durable\nstore=a.db\n[b]\ntype=durable\nstore=b.db";
    struct settings_source source = {"a.ini", text, sizeof text - 1};
    struct settings more, settings = settings_from("");
    struct settings_errors errors;
    int status = ASYNC_ENOMEM;
    for (unsigned nth = 1; status == ASYNC_ENOMEM; nth++) {
        until_failure = nth;
        status =
            async__settings_resolve(&(struct settings_layers){.file = &source}, &more, &errors);
        CU_ASSERT_EQUAL(status, until_failure ? 0 : ASYNC_ENOMEM);
    }
    for (unsigned nth = 1; nth <= 3; nth++) {
        until_failure = nth;
        CU_ASSERT_EQUAL(async__settings_supplement(&settings, &more), ASYNC_ENOMEM);
        CU_ASSERT_EQUAL(settings.count, 1);
    }
    CU_ASSERT_EQUAL_FATAL(async__settings_supplement(&settings, &more), 0);
    async__settings_free(&more);
    CU_ASSERT_STRING_EQUAL(settings.executors[1].store.address, "a.db");
    CU_ASSERT_STRING_EQUAL(settings.executors[2].store.address, "b.db");
    async__settings_free(&settings);
}

TEST(reading_survives_a_failed_allocation)
{
    struct settings_source source;
    struct settings_errors errors;
    until_failure = 1;
    CU_ASSERT_EQUAL(async__settings_read("/dev/null", &source, &errors), ASYNC_ENOMEM);
    CU_ASSERT_STRING_EQUAL(errors.text, "/dev/null: error: out of memory");
    CU_ASSERT_PTR_NULL(source.text);
}
