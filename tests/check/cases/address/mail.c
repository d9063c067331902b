#include "mail.impl.h"

#include <stdlib.h>

static void (*const table[])(void) = {unmarked, flush_queue}; /* 49 self-address */
static const struct {
    void (*send)(const char *);
} operations = {.send = &send_mail}; /* 26 self-address */

void (*pick(int which))(void)
{
    void (*local)(void) = (flush_queue); /* 28 self-address */
    atexit(flush_queue); /* 12 self-address */
    local = (void (*)(void))(send_mail); /* 30 self-address */
    return which ? flush_queue : local; /* 20 self-address */
}
