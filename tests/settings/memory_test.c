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

TEST(reading_survives_a_failed_allocation)
{
    struct settings_source source;
    struct settings_errors errors;
    until_failure = 1;
    CU_ASSERT_EQUAL(async__settings_read("/dev/null", &source, &errors), ASYNC_ENOMEM);
    CU_ASSERT_STRING_EQUAL(errors.text, "/dev/null: error: out of memory");
    CU_ASSERT_PTR_NULL(source.text);
}
