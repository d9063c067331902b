#include "mail.impl.h"

#include "helpers.h"

void send_mail(const char *to)
{
    used_by_module();
}
