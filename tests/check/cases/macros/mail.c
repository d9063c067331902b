#include "mail.impl.h"

#include <assert.h>

#define TWICE(statement) statement, statement
#define PASTE(verb) verb##_queue()
#define ALIAS flush_queue

void send_mail(const char *to)
{
    SEND_TWICE(to); /* 5 self-call */
    NOTIFY(); /* 5 self-call */
    TWICE(flush_queue()); /* 11 self-call */
    PASTE(flush); /* 5 self-call */
    ALIAS(); /* 5 self-call */
    assert(count_words(to) > 0); /* 12 no-proxy */
    int value;
    async_take(fetch(1), &value); /* 16 self-call */
    async_release(fib_then(fetch(2))); /* 28 self-call */
    async_release(async_completed(int, count_words(to))); /* 40 no-proxy */
#include "steps.inc"
}
