#include "lines.impl.h"

#include <errno.h>
#include <stdio.h>

long count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        async_fail(errno, "cannot open %s", path);
        return 0;
    }
    long lines = 0;
    for (int c; (c = getc_unlocked(file)) != EOF;)
        lines += c == '\n';
    if (ferror(file))
        async_fail(errno, "cannot read %s", path);
    fclose(file);
    return lines;
}

void show_lines(long lines, const char *path)
{
    printf("%ld lines in %s, shown on %s\n", lines, path, async_thread_name());
}
