/* A compiler's arguments, gcc's or clang's, as a list of flags that each have one spelling. */
#ifndef GEN_FLAGS_FLAG_H
#define GEN_FLAGS_FLAG_H

#include "base/memory.h"

struct flag {
    const char *name;  /* such as "-I", or the whole of "-std=c11" */
    const char *value; /* NULL unless the flag can take its value as the next argument */
};

/*
 * Turns a list of strings into a list of struct flag. It expands response files, and adds their
 * paths to `files`. It unwraps -Wp, -Xpreprocessor and -Xclang, and gives long options their short
 * names. It leaves out the words that are not flags, such as the compiler's name and its inputs.
 */
struct list flags_parse(struct list arguments, struct list *files);

struct flag *flag_new(const char *name, const char *value);
bool flag_is(const struct flag *flag, const char *name);
/* Whether its value is a folder in which #include looks. */
bool flag_is_include_folder(const struct flag *flag);

/* Whether one of the patterns, which are the shell's and end with NULL, matches the flag's name. */
bool flag_matches(const struct flag *flag, const char *const *patterns);

#endif
