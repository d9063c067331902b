/*
 * A tuned default executor, and a shutdown that waits five seconds at most. With --slow the work
 * outlasts it: running calls are asked to stop, queued ones fail, and stderr hears of them.
 */
#include "lessons.async.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    bool slow = argc == 2 && strcmp(argv[1], "--slow") == 0;
    if (argc > 1 && !slow)
        errx(2, "usage: shutdown [--slow]");

    for (int lesson = 1; lesson <= 30; lesson++)
        study(lesson, slow ? 60000 : 2);

    int error = async_shutdown();
    if (error)
        errx(1, "gave up waiting: %s", async_strerror(error));
    puts("every lesson finished");
    return 0;
}
