#include "mail.impl.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

void send_mail(const char *to, int attempt)
{
    printf("mail to %s, attempt %d, on %s\n", to, attempt, async_thread_name());
}

int count_words(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        async_fail(errno, "cannot open %s", path);
        return 0;
    }
    int words = 0;
    for (int c, previous = ' '; (c = getc(file)) != EOF; previous = c)
        words += isspace(previous) && !isspace(c);
    if (ferror(file))
        async_fail(errno, "cannot read %s", path);
    fclose(file);
    return words;
}
