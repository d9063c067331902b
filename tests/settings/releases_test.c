/*
 * A settings file that a release read must mean the same in every later one. For each release,
 * releases/ holds a file that uses all its keys, and what its `asyncgen settings` printed for it.
 */
#include "resolving.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static char *text_of(const char *path)
{
    struct settings_source source;
    struct settings_errors errors;
    CU_ASSERT_EQUAL_FATAL(async__settings_read(path, &source, &errors), 0);
    return (char *)source.text;
}

static char *printed_today(const char *text)
{
    const struct outcome *outcome = resolve(INPUT(text));
    if (outcome->status)
        printf("\nrefused: %s\n", outcome->errors.text);
    CU_ASSERT_PTR_NULL(outcome->settings.warnings);
    char *printed = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&printed, &length);
    CU_ASSERT_PTR_NOT_NULL_FATAL(out);
    async__settings_print(&outcome->settings, out);
    CU_ASSERT_EQUAL_FATAL(fclose(out), 0);
    return printed;
}

/* Whether `now` has every line of `then`, in order. It may also have the keys added since. */
static bool keeps_every_line(char *then, char *now)
{
    const char *heading = "";
    for (const char *wanted; (wanted = strsep(&then, "\n"));) {
        const char *line = strsep(&now, "\n");
        while (line && *line != '[' && strcmp(line, wanted) != 0)
            line = strsep(&now, "\n");
        if (*wanted == '[')
            heading = wanted;
        if (!line || strcmp(line, wanted) != 0) {
            printf("\n%s no longer has '%s'\n", heading, wanted);
            return false;
        }
    }
    return true;
}

TEST(the_settings_of_each_release_still_mean_the_same)
{
    glob_t files;
    CU_ASSERT_EQUAL_FATAL(glob("tests/settings/releases/*.ini", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        char printed_path[256];
        snprintf(printed_path, sizeof printed_path, "%.*s.printed",
                 (int)(strlen(path) - strlen(".ini")), path);
        char *text = text_of(path), *then = text_of(printed_path), *now = printed_today(text);
        CU_ASSERT(*then && keeps_every_line(then, now));
        free(text);
        free(then);
        free(now);
    }
    globfree(&files);
}
