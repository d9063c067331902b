#include "output/depfile.h"

#include "base/table.h"

#include <string.h>

static void add_path(struct text *text, const char *path)
{
    for (const char *at = path; *at; at++) {
        if (strchr(" \t#:", *at))
            text_put(text, "\\");
        else if (*at == '$')
            text_put(text, "$");
        text_add(text, at, 1);
    }
}

struct text depfile_text(const struct list *targets, const struct list *inputs)
{
    struct text text = {0};
    struct text empty_rules = {0};
    struct table seen = {0};
    for (size_t i = 0; i < targets->count; i++) {
        text_put(&text, i ? " " : "");
        add_path(&text, targets->items[i]);
    }
    text_put(&text, ":");
    for (size_t i = 0; i < inputs->count; i++) {
        char *path = inputs->items[i];
        if (table_get(&seen, path))
            continue;
        table_put(&seen, path, path);
        text_put(&text, " \\\n  ");
        add_path(&text, path);
        add_path(&empty_rules, path);
        text_put(&empty_rules, ":\n");
    }
    text_format(&text, "\n\n%s", text_string(&empty_rules));
    return text;
}
