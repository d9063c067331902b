/* Copies files in the background with plain calls. No future is kept, and no failure is missed. */
#include "copier.async.h"

#include <err.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int failures;

/* May run on several workers at once. */
static void count_failure(const struct async_error *error, void *context)
{
    (void)context;
    fprintf(stderr, "copier: %s: %s\n", error->message, async_strerror(error->code));
    failures++;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: copier FILE... FOLDER");
    async_set_uncaught_handler(count_failure, NULL);

    int files = argc - 2;
    for (int i = 1; i <= files; i++)
        copy_file(argv[i], argv[argc - 1]); /* returns at once, unless the pool is full */

    int error = async_shutdown();
    if (error)
        errx(1, "gave up waiting: %s", async_strerror(error));
    printf("%d copied, %d failed\n", files - failures, failures);
    return failures != 0;
}
