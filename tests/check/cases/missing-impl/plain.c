#include "mail.h"

void send_mail(const char *to) /* 6 missing-impl */
{
    send_mail(to); /* 5 self-call */
}

void unmarked(void) {}
