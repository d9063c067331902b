/* It defines nothing, but including mail.impl.h makes it part of the module. */
#include "mail.impl.h"
#include "store.impl.h"

static void helper(void)
{
    send_mail("a"); /* 5 self-call */
    store_sync(); /* 5 self-call */
}
