#include "base/file.h"

#include "base/memory.h"
#include "base/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool check_readable(const char *path)
{
    struct stat status;
    const char *cause = NULL;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        cause = strerror(errno);
    else if (!S_ISREG(status.st_mode))
        cause = "not a regular file";
    if (cause)
        report_error(IN_FILE(path), "cannot read it: %s", cause);
    return !cause;
}
