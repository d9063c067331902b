#include "flags/response.h"

#include "base/file.h"
#include "base/report.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum {
    MAX_DEPTH = 32
};

/* The word at `*rest`, which moves past it; NULL if there is none. A backslash escapes anywhere. */
static const char *take_word(const char **rest)
{
    const char *at = *rest;
    while (isspace((unsigned char)*at))
        at++;
    if (!*at)
        return NULL;
    struct text word = {0};
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1])
            text_add(&word, ++at, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            text_add(&word, at, 1);
    }
    *rest = at;
    return text_string(&word);
}

static bool expand(const char *argument, struct list *words, struct list *files, unsigned depth)
{
    if (*argument != '@') {
        list_add(words, (void *)argument);
        return true;
    }
    const char *path = argument + 1;
    if (depth == MAX_DEPTH) {
        report_error(IN_FILE(path), "response files are nested more than %d deep", MAX_DEPTH);
        report_cure("remove the @FILE that leads back to this file");
        return false;
    }
    const char *rest = read_text(path, NULL);
    if (!rest) {
        report_error(IN_FILE(path), "cannot read this response file: %s", strerror(errno));
        report_cure("give its path from the working folder");
        return false;
    }
    list_add(files, (void *)path);
    for (const char *word; (word = take_word(&rest));)
        if (!expand(word, words, files, depth + 1))
            return false;
    return true;
}

void expand_argument(const char *argument, struct list *words, struct list *files)
{
    (void)expand(argument, words, files, 0);
}
