#include "mail.impl.h"

long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2); /* 24 no-proxy */ /* 37 no-proxy */
}
