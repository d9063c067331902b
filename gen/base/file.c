#include "base/file.h"

#include "base/memory.h"

#include <stdio.h>

const char *read_text(const char *path, size_t *length)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return NULL;
    struct text text = {0};
    char piece[BUFSIZ];
    while (!feof(in) && !ferror(in))
        text_add(&text, piece, fread(piece, 1, sizeof piece, in));
    if (length)
        *length = text.length;
    bool is_read = !ferror(in);
    return fclose(in) == 0 && is_read ? text_string(&text) : NULL;
}
