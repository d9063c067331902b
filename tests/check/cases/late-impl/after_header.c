#include "mail.h"
#include "mail.impl.h" /* 10 late-impl */

void send_mail(const char *to) {}
