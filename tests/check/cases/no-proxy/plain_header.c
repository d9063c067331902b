/* The compiler has no warning for this one. */
#include "mail.h"

int plain(void)
{
    return count_words("a"); /* 12 no-proxy */
}
