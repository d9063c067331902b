#include "mail.async.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: mail FILE\n", stderr);
        return 2;
    }
    send_mail("ann@example.org", 1);

    ASYNC_FUTURE(int) words = count_words_async(argv[1]);
    int count, error = async_get(words, &count);
    if (error)
        fprintf(stderr, "%s: %s\n", async_error_message(words), async_strerror(error));
    else
        printf("%d words\n", count);
    async_release(words);
    return error != 0;
}
