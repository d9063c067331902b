#include "check/arguments.h"

#include <fnmatch.h>
#include <string.h>

#define MATCHES(text, patterns) matches(text, patterns, COUNT_OF(patterns))

static bool matches(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, 0) == 0)
            return true;
    return false;
}

bool is_source_name(const char *path)
{
    static const char *const names[] = {"*.[cC]", "*.cc", "*.cpp", "*.cxx", "*.c++"};
    return MATCHES(path, names);
}

static bool is_dropped(const char *flag)
{
    static const char *const of_output[] = {
        "-[cSEv]", "--", "-f*", "-g*", "-mtune=*", "-*save-temps*", "-*specs=*", "-*coverage"};
    static const char *const of_language[] = {"-f*signed-char",   "-f*short-enums",
                                              "-f*short-wchar",   "-f*-extensions",
                                              "-f*builtin*",      "-ffreestanding",
                                              "-f*gnu89-inline",  "-f*blocks",
                                              "-f*exceptions",    "-f*rtti",
                                              "-f*char8_t",       "-f*fast-math",
                                              "-f[pP][iI][cCeE]", "-fsized-deallocation",
                                              "-gcc-toolchain"};
    if (*flag != '-')
        return is_source_name(flag);
    return MATCHES(flag, of_output) && !MATCHES(flag, of_language);
}

/* Older versions of libclang know the standards of 2023 only by their draft names. */
static const char *draft_name(const char *flag)
{
    if (fnmatch("-std=*23", flag, 0) != 0)
        return flag;
    return format("%.*s%c", (int)strlen(flag) - 1, flag, strchr(flag, '+') ? 'b' : 'x');
}

static void add(struct list *list, const char *flag)
{
    list_add(list, (void *)flag);
}

struct flags parsing_flags(struct list arguments)
{
    static const char *const with_value[] = {"-[DIUox]", "-M[FJQT]", "-imacros", "-X*"};
    struct list kept = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *flag = arguments.items[i];
        bool has_next = i + 1 < arguments.count;
        if (has_next && strcmp(flag, "-Xclang") == 0 &&
            strcmp(arguments.items[i + 1], "-include-pch") == 0) {
            i += 3;
        } else if (has_next && strcmp(flag, "-include") == 0) {
            /* Past the driver, which would load gcc's precompiled header in its place. */
            add(&kept, "-Xclang");
            add(&kept, flag);
            add(&kept, "-Xclang");
            add(&kept, arguments.items[++i]);
        } else if (has_next && MATCHES(flag, with_value)) {
            add(&kept, flag);
            add(&kept, arguments.items[++i]);
        } else if (!is_dropped(flag)) {
            add(&kept, draft_name(flag));
        }
    }
    /* Some of clang's warnings are errors by default. This spelling of -W survives unit_open. */
    add(&kept, "--warn-no-everything");
    return (struct flags){(const char *const *)kept.items, kept.count};
}
