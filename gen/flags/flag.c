#include "flags/flag.h"

#include "flags/response.h"

#include <fnmatch.h>
#include <string.h>

struct spelling {
    const char *typed, *name;
};

/*
 * The flags whose value may be the next argument. It may also be joined on: directly after one
 * dash, and by '=' after two. A name must come before any shorter name that it begins with.
 */
static const struct spelling with_value[] = {
    {"-D", "-D"},
    {"--define-macro", "-D"},
    {"-U", "-U"},
    {"--undefine-macro", "-U"},
    {"-I", "-I"},
    {"--include-directory", "-I"},
    {"-iquote", "-iquote"},
    {"-isystem-after", "-idirafter"},
    {"-isystem", "-isystem"},
    {"-cxx-isystem", "-cxx-isystem"},
    {"-idirafter", "-idirafter"},
    {"--include-directory-after", "-idirafter"},
    {"-iprefix", "-iprefix"},
    {"--include-prefix", "-iprefix"},
    {"-iwithprefixbefore", "-iwithprefixbefore"},
    {"--include-with-prefix-before", "-iwithprefixbefore"},
    {"-iwithprefix", "-iwithprefix"},
    {"--include-with-prefix", "-iwithprefix"},
    {"--include-with-prefix-after", "-iwithprefix"},
    {"-iwithsysroot", "-iwithsysroot"},
    {"-ivfsoverlay", "-ivfsoverlay"},
    {"-include-pch", "-include-pch"},
    {"-include", "-include"},
    {"--include", "-include"},
    {"-imacros", "-imacros"},
    {"--imacros", "-imacros"},
    {"-isysroot", "-isysroot"},
    {"--sysroot", "--sysroot"},
    {"-resource-dir=", "-resource-dir"},
    {"-resource-dir", "-resource-dir"},
    {"-target-feature", "-target-feature"},
    {"-target", "-target"},
    {"--target", "-target"},
    {"-x", "-x"},
    {"--language", "-x"},
    {"-o", "-o"},
    {"--output", "-o"},
    /* The values of these may look like flags. */
    {"-A", "-A"},
    {"--assert", "-A"},
    {"-MQ", "-MQ"},
    {"-MT", "-MT"},
    {"-mllvm", "-mllvm"},
    {"-Xanalyzer", "-Xanalyzer"},
    {"-Xassembler", "-Xassembler"},
    {"--for-assembler", "-Xassembler"},
    {"-Xlinker", "-Xlinker"},
    {"--for-linker", "-Xlinker"},
};

/* gcc's rules for the other long options: the first that fits replaces the start of the word. */
static const struct spelling long_starts[] = {
    {"--ansi", "-ansi"},
    {"--driver-mode=", "--driver-mode="},
    {"--embed-dir", "--embed-dir"},
    {"--gcc-", "--gcc-"},
    {"--include-barrier", "-I-"},
    {"--machine-", "-m"},
    {"--machine=", "-m"},
    {"--no-standard-includes", "-nostdinc"},
    {"--optimize=", "-O"},
    {"--optimize", "-O"},
    {"--std", "-std"},
    {"--trigraphs", "-trigraphs"},
    {"--warn-", "-W"},
    {"--", "-f"},
};

struct flag *flag_new(const char *name, const char *value)
{
    struct flag *flag = allocate(sizeof *flag);
    *flag = (struct flag){name, value};
    return flag;
}

bool flag_is(const struct flag *flag, const char *name)
{
    return strcmp(flag->name, name) == 0;
}

bool flag_matches(const struct flag *flag, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, flag->name, 0) == 0)
            return true;
    return false;
}

bool flag_is_include_folder(const struct flag *flag)
{
    static const char *const names[] = {"-I", "-iquote", "-isystem", "-idirafter", NULL};
    return flag_matches(flag, names);
}

/* Adds each part of a list with commas, with `start` put before it. */
static void add_parts(struct list *words, const char *start, const char *parts)
{
    while (*parts) {
        size_t length = strcspn(parts, ",");
        list_add(words, format("%s%.*s", start, (int)length, parts));
        parts += length + (parts[length] == ',');
    }
}

/* Takes flags out of -Wp, -Xpreprocessor and -Xclang. They go last, as they do in the compiler. */
static struct list unwrap(struct list words)
{
    struct list plain = {0}, wrapped = {0};
    for (size_t i = 0; i < words.count; i++) {
        char *word = words.items[i];
        bool has_next = i + 1 < words.count;
        if (starts_with(word, "-Wp,")) {
            add_parts(&wrapped, "", word + strlen("-Wp,"));
        } else if (has_next &&
                   (strcmp(word, "-Xpreprocessor") == 0 ||
                    (strcmp(word, "-Xclang") == 0 && !starts_with(words.items[i + 1], "-f")))) {
            list_add(&wrapped, words.items[++i]);
        } else if (has_next && (strcmp(word, "--std") == 0 || strcmp(word, "--machine") == 0)) {
            list_add(&plain, format("%s=%s", word, (const char *)words.items[++i]));
        } else {
            list_add(&plain, word);
        }
    }
    list_add_all(&plain, wrapped);
    return plain;
}

/* NULL if the word at `*at` takes no value. If it takes the next word, `*at` moves on to that. */
static struct flag *take_with_value(struct list words, size_t *at)
{
    const char *word = words.items[*at];
    const char *next = *at + 1 < words.count ? words.items[*at + 1] : NULL;
    /* What is left in -Xclang is a flag that only clang's front end may know. */
    if (next && strcmp(word, "-Xclang") == 0)
        return flag_new(word, words.items[++*at]);
    for (size_t i = 0; i < COUNT_OF(with_value); i++) {
        const struct spelling *spelling = &with_value[i];
        if (!starts_with(word, spelling->typed))
            continue;
        const char *rest = word + strlen(spelling->typed);
        bool is_long = starts_with(word, "--");
        if (!*rest && next)
            return flag_new(spelling->name, words.items[++*at]);
        if (is_long ? *rest == '=' : *rest != '\0')
            return flag_new(spelling->name, rest + is_long);
    }
    return NULL;
}

static const char *short_name(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(long_starts); i++)
        if (starts_with(word, long_starts[i].typed))
            return format("%s%s", long_starts[i].name, word + strlen(long_starts[i].typed));
    return word;
}

static bool lacks_its_value(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        if (strcmp(word, with_value[i].typed) == 0)
            return true;
    return strcmp(word, "-Xclang") == 0;
}

/* -fsanitize=address,undefined is two flags, of which libclang may know only one. */
static void add_plain(struct list *flags, const char *name)
{
    struct list names = {0};
    if (fnmatch("-f*sanitize=*", name, 0) == 0) {
        const char *parts = strchr(name, '=') + 1;
        add_parts(&names, copy_text(name, (size_t)(parts - name)), parts);
    } else {
        list_add(&names, (void *)name);
    }
    for (size_t i = 0; i < names.count; i++)
        list_add(flags, flag_new(names.items[i], NULL));
}

/* -I- makes the -I folders before it count only for #include "...". */
static void apply_barrier(const struct list *flags)
{
    for (size_t i = 0; i < flags->count; i++) {
        struct flag *flag = flags->items[i];
        if (flag_is(flag, "-I"))
            flag->name = "-iquote";
    }
}

struct list flags_parse(struct list arguments, struct list *files)
{
    struct list words = {0}, flags = {0};
    for (size_t i = 0; i < arguments.count; i++)
        expand_argument(arguments.items[i], &words, files);
    words = unwrap(words);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        struct flag *flag = take_with_value(words, &i);
        if (flag ? flag_is(flag, "-I") && strcmp(flag->value, "-") == 0
                 : strcmp(short_name(word), "-I-") == 0)
            apply_barrier(&flags);
        else if (flag)
            list_add(&flags, flag);
        else if (*word == '-' && !lacks_its_value(word))
            add_plain(&flags, short_name(word));
    }
    return flags;
}
