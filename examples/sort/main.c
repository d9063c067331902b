/* Sorts the lines of standard input by forking and joining: the JDK's RecursiveAction. */
#include "merge.async.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char **resized(char **lines, size_t count)
{
    char **moved = reallocarray(lines, count, sizeof *lines);
    if (!moved)
        err(1, "cannot hold the input");
    return moved;
}

static char **read_lines(size_t *count)
{
    size_t capacity = 1024;
    char **lines = resized(NULL, capacity);
    for (*count = 0;; ++*count) {
        char *line = NULL;
        size_t size = 0;
        if (getline(&line, &size, stdin) < 0) {
            if (!feof(stdin))
                err(1, "cannot read the input");
            free(line);
            return lines;
        }
        line[strcspn(line, "\n")] = '\0';
        if (*count == capacity)
            lines = resized(lines, capacity *= 2);
        lines[*count] = line;
    }
}

int main(void)
{
    size_t count;
    char **lines = read_lines(&count);
    char **spare = resized(NULL, count + 1);

    /* The loan of both arrays ends when this future settles. */
    int error = async_take(merge_sort_async(lines, spare, count), NULL);
    if (error)
        warnx("%s", async_strerror(error));

    for (size_t i = 0; i < count; i++) {
        if (!error)
            puts(lines[i]);
        free(lines[i]);
    }
    free(lines);
    free(spare);
    if (fflush(stdout) != 0 || ferror(stdout))
        err(1, "cannot write the output");
    return error != 0;
}
