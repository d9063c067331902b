#include "flags/precompiled.h"

#include <string.h>
#include <unistd.h>

/* Whether -include would find the file in the working folder, or in one that the flags name. */
static bool is_found(const char *name, struct list flags)
{
    bool found = access(name, F_OK) == 0;
    for (size_t i = 0; i < flags.count && !found && *name != '/'; i++) {
        const struct flag *flag = flags.items[i];
        found =
            flag_is_include_folder(flag) && access(format("%s/%s", flag->value, name), F_OK) == 0;
    }
    return found;
}

static bool is_only_precompiled(const char *name, struct list flags)
{
    return !is_found(name, flags) &&
           (is_found(format("%s.gch", name), flags) || is_found(format("%s.pch", name), flags));
}

static bool is_included(const char *name, struct list flags)
{
    for (size_t i = 0; i < flags.count; i++) {
        const struct flag *flag = flags.items[i];
        if (flag_is(flag, "-include") && strcmp(flag->value, name) == 0)
            return true;
    }
    return false;
}

struct list without_precompiled(struct list flags, struct list *lost)
{
    struct list kept = {0};
    for (size_t i = 0; i < flags.count; i++) {
        struct flag *flag = flags.items[i];
        if (flag_is(flag, "-include-pch")) {
            const char *dot = strrchr(flag->value, '.');
            const char *header = copy_text(flag->value, dot ? (size_t)(dot - flag->value) : 0);
            if (!*header || !is_found(header, flags))
                list_add(lost, flag);
            else if (!is_included(header, flags))
                list_add(&kept, flag_new("-include", header));
        } else if (flag_is(flag, "-include") && is_only_precompiled(flag->value, flags)) {
            list_add(lost, flag);
        } else {
            list_add(&kept, flag);
        }
    }
    return kept;
}
