#include "mail.impl.h"

void send_mail(const char *)
{
    flush_queue(); /* 5 self-call */
}
