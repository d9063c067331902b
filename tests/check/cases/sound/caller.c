#include "mail.h"

void (*const sender)(const char *) = send_mail;

void call(void)
{
    send_mail("a");
    NOTIFY();
    async_release(fetch(1));
}
