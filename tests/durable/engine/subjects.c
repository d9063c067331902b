#include "subjects.impl.h"

#include "body.h"

static int (*_Atomic body)(int n);

void set_body(int (*function)(int n))
{
    body = function;
}

int plain(int n)
{
    return body(n);
}

int ranked(int n, int priority)
{
    (void)priority;
    return body(n);
}

int keyed(int n, int key)
{
    (void)key;
    return body(n);
}

int single(int n)
{
    return body(n);
}

int limited(int n)
{
    return body(n);
}

int spaced(int n)
{
    return body(n);
}

int timed(int n)
{
    return body(n);
}

void silent(int n)
{
    body(n);
}

int other(int n)
{
    return body(n);
}
