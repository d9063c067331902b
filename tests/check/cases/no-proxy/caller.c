#include "mail.async.h"

int (*counter)(const char *) = count_words; /* 32 no-proxy */

unsigned long run(int cell)
{
    fill(&cell); /* 5 no-proxy */
    char bounded[count_words("a")]; /* 18 no-proxy */
    char bracketed[(count_words("a"))]; /* 21 no-proxy */
    return sizeof(char[count_words("b")]); /* 24 no-proxy */
}
