#include "service.async.h"

#include "unaware.h"

#include <stdio.h>

int main(void)
{
    static const char *outside[4], *inside[4];
    const char *asked = NULL, *asked_directly = NULL, *submitted = NULL;
    void (*volatile pointer)(const char **) = report;

    report(&outside[0]);
    pointer(&outside[1]);
    report_unaware(&outside[2]);
    report_direct(&outside[3]);
    report_from_inside(inside);
    if (async_take(ask(), &asked) || async_take(ask_direct(), &asked_directly) ||
        async_take(unproxied_async(), &submitted) || async_shutdown())
        return 1;

    printf("outside: call %s, pointer %s, unaware %s, direct %s\n", outside[0], outside[1],
           outside[2], outside[3]);
    printf("inside: call %s, pointer %s, direct %s, async %s\n", inside[0], inside[1], inside[2],
           inside[3]);
    printf("future: call %s, direct %s\n", asked, asked_directly);
    printf("unproxied: direct %s, async %s\n", unproxied_direct(), submitted);
    return 0;
}
