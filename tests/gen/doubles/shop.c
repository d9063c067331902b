#define ASYNC_ALLOW_SELF_CALLS
#include "shop.impl.h"

int price(int item)
{
    return item;
}

int add(int a, int b)
{
    return a + b;
}

void notify(int *out)
{
    *out = 1;
}

ASYNC_FUTURE(int) quote(int item)
{
    return async_completed(int, item);
}

struct receipt buy(int item)
{
    return (struct receipt){item, 1};
}

char *relabel(char *label)
{
    return label;
}

int original(void)
{
    return 1;
}

int price_from_module(int item)
{
    return price(item);
}

int leaf(int value)
{
    return value;
}

int leaves(int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++) {
        struct leaf_frame frame;
        leaf_fork(&frame, 1);
        sum += leaf_join(&frame);
    }
    return sum;
}
