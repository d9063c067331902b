/*
 * Which flags libclang takes depends on its version, the target and the other flags. So it is
 * asked: a flag is used if a small sample parses with it.
 */
#include "read/filter.h"

#include "base/table.h"
#include "flags/meaning.h"
#include "flags/precompiled.h"
#include "read/unit.h"

#include <string.h>

struct trial {
    const char *path, *sample;
    struct list environment; /* of struct flag, as is the next */
    struct list flags;
    bool *is_used; /* for each of those */
};

static struct flags spelt_out(struct list flags)
{
    struct list words = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const struct flag *flag = flags.items[i];
        /* -include goes past the driver, which would load a precompiled header in its place. */
        bool is_wrapped = flag_is(flag, "-include") || flag_is(flag, "-target-feature");
        const char *parts[] = {flag->name, flag->value};
        for (size_t part = 0; part < COUNT_OF(parts) && parts[part]; part++) {
            if (is_wrapped)
                list_add(&words, "-Xclang");
            list_add(&words, (void *)parts[part]);
        }
    }
    return (struct flags){(const char *const *)words.items, words.count};
}

static bool parses(const struct trial *trial)
{
    struct list flags = {0};
    list_add_all(&flags, trial->environment);
    for (size_t i = 0; i < trial->flags.count; i++)
        if (trial->is_used[i])
            list_add(&flags, trial->flags.items[i]);
    return unit_parses(trial->path, trial->sample, spelt_out(flags));
}

static void mark(struct trial *trial, size_t first, size_t count, bool is_used)
{
    for (size_t i = first; i < first + count; i++)
        trial->is_used[i] = is_used;
}

/* Uses as many of these flags as libclang takes, by halving. True if it took them all at once. */
static bool try_flags(struct trial *trial, size_t first, size_t count)
{
    mark(trial, first, count, true);
    if (parses(trial))
        return true;
    mark(trial, first, count, false);
    if (count > 1) {
        try_flags(trial, first, count / 2);
        try_flags(trial, first + count / 2, count - count / 2);
    }
    return false;
}

static void warn_ignored(const struct flag *flag, const char *cause, const char *cure)
{
    static struct table warned;
    char *text =
        format("%s%s%s", flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
    if (table_get(&warned, text))
        return;
    table_put(&warned, text, text);
    report_warning(NOWHERE, "%s is ignored, because %s", text, cause);
    report_cure("%s", cure);
}

/* The flags that libclang takes, with substitutes in the places of the others. */
static struct list taken_flags(struct trial *trial, struct list flags)
{
    trial->flags = flags;
    trial->is_used = allocate(flags.count * sizeof *trial->is_used);
    if (try_flags(trial, 0, flags.count))
        return flags;
    /* A flag may need a later one, as in -march=i686 -m32. */
    for (size_t i = 0; i < flags.count; i++)
        if (!trial->is_used[i])
            try_flags(trial, i, 1);

    struct list kept = {0};
    bool has_substitutes = false;
    for (size_t i = 0; i < flags.count; i++) {
        struct flag *flag = flags.items[i];
        if (trial->is_used[i]) {
            list_add(&kept, flag);
            continue;
        }
        struct list substitutes = flag_substitutes(flag);
        list_add_all(&kept, substitutes);
        has_substitutes |= substitutes.count > 0;
        if (!substitutes.count && flag_is_weighty(flag))
            warn_ignored(flag, "libclang cannot parse with it",
                         "if a header tests a macro that it defines, pass that macro with -D");
    }
    return has_substitutes ? taken_flags(trial, kept) : kept;
}

static const char *trial_key(const struct trial *trial, struct list flags)
{
    struct text key = {0};
    struct list all = {0};
    list_add_all(&all, trial->environment);
    list_add_all(&all, flags);
    struct flags words = spelt_out(all);
    text_format(&key, "%s\n%s", trial->path, trial->sample);
    for (size_t i = 0; i < words.count; i++)
        text_format(&key, "\n%s", words.items[i]);
    return text_string(&key);
}

/* Most sources of a database share their flags, so each set is tried once. */
static struct list usable_flags(struct trial *trial, struct list flags)
{
    static struct table known;
    const char *key = trial_key(trial, flags);
    struct list *usable = table_get(&known, key);
    if (usable)
        return *usable;
    usable = allocate(sizeof *usable);
    table_put(&known, key, usable);

    /* If the sample fails with no flag to blame, the real parse will say what is wrong. */
    if (*trial->sample && !parses(trial))
        trial->sample = "";
    if (parses(trial))
        *usable = taken_flags(trial, flags);
    return *usable;
}

struct flags filter_flags(struct list given, const char *source)
{
    const char *extension = source ? strrchr(source, '.') : NULL;
    struct trial trial = {
        .path = format("asyncgen-trial%s", extension && !strchr(extension, '/') ? extension : ".c"),
        .sample = source ? "" : "#include <asyncgen/async.h>\n#include <asyncgen/stub.h>\n",
    };
    struct list lost = {0}, tried = {0}, of_source = {0}, all = {0};
    given = without_precompiled(given, &lost);
    for (size_t i = 0; i < lost.count; i++)
        warn_ignored(lost.items[i], "only the precompiled form of that header was found",
                     "give the folder of the header itself with -I");

    for (size_t i = 0; i < given.count; i++) {
        struct flag *flag = given.items[i];
        enum flag_role role = flag_role(flag);
        if (role == FLAG_ENVIRONMENT)
            list_add(&trial.environment, flag);
        else if (role == FLAG_OF_SOURCE)
            list_add(&of_source, flag);
        else if (role == FLAG_TRIED)
            list_add(&tried, flag);
        list_add_all(&tried, flag_companions(flag));
    }
    if (!source)
        list_add(&trial.environment, flag_new("-x", "c"));

    /* The user's -D and -U come last, and so override the macros that other flags imply. */
    list_add_all(&all, trial.environment);
    if (tried.count)
        list_add_all(&all, usable_flags(&trial, tried));
    list_add_all(&all, of_source);
    return spelt_out(all);
}
