#include "actors.impl.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int twice(int value)
{
    return 2 * value;
}

int run(job *body, void *context)
{
    return body(context);
}

int run_in_turn(job *body, void *context)
{
    return body(context);
}

int add_to(atomic_long *count)
{
    ++*count;
    return 1;
}

int add_in_turn(atomic_long *count)
{
    return add_to_direct(count);
}

void stumble(void)
{
    async_fail(EDOM, "on purpose");
}

long count_leaves(int height, atomic_long *visits)
{
    if (height == 0) {
        if (++*visits % 256 == 0)
            sched_yield();
        return 1;
    }
    struct count_leaves_frame frame;
    count_leaves_fork(&frame, height - 1, visits);
    long second = count_leaves_direct(height - 1, visits);
    return count_leaves_join(&frame) + second;
}

char *clone_text(const char *text)
{
    pthread_testcancel();
    return strdup(text);
}

void drop_text(char *text)
{
    pthread_testcancel();
    free(text);
}

void keep_texts(char *owned, const char *cloned)
{
    (void)cloned;
    drop_text(owned);
}

int hold(struct gate *gate)
{
    gate_pass(gate);
    return 1;
}

void quit(struct gate *gate, int status)
{
    gate_pass(gate);
    exit(status);
}

void say(const char *text)
{
    (void)dprintf(STDOUT_FILENO, "%s\n", text);
}
