#include "mail.impl.h"

void send_mail(const char *to)
{
    if (*to)
        send_mail(to + 1); /* 9 self-call */
    async_release(fetch(1)); /* 19 self-call */
    flush_queue(); /* 5 self-call */
    (flush_queue)(); /* 6 self-call */
    (*flush_queue)(); /* 7 self-call */
    (&flush_queue)(); /* 7 self-call */
    (void)fetch(2); /* 11 self-call */
    (void)(fetch(3)); /* 12 self-call */
    ASYNC_FUTURE(int) one = (fetch(4)); /* 30 self-call */
    _Generic(one, int: 0, default: flush_queue)(); /* 36 self-call */
    __extension__({ flush_queue(); }); /* 21 self-call */
    extern void flush_queue(void);
    flush_queue(); /* 5 self-call */
    int box __attribute__((cleanup(close_box))) = 0; /* 9 self-call */
}
