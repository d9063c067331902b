/* A hundred short sleeps on twenty work-stealing threads, taken as they finish. */
#include "nap.async.h"

#include <err.h>
#include <stdio.h>

enum {
    NAPS = 100
};

int main(void)
{
    ASYNC_FUTURE(struct nap) naps[NAPS];
    for (int i = 0; i < NAPS; i++)
        naps[i] = take_nap_async(i + 1);
    async_as_completed(naps, NAPS);

    int finished = 0;
    for (int i = 0; i < NAPS; i++) {
        struct nap nap;
        int error = async_take(naps[i], &nap);
        if (error) {
            warnx("%s", async_strerror(error));
            continue;
        }
        printf("nap %d on %s\n", nap.number, nap.thread);
        finished++;
    }
    printf("%d naps finished\n", finished);
    return finished != NAPS;
}
