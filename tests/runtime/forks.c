#include "forks.impl.h"

long fibonacci(int n)
{
    if (n < 2)
        return n;
    struct fibonacci_frame frame;
    fibonacci_fork(&frame, n - 1);
    long second = fibonacci_direct(n - 2);
    return fibonacci_join(&frame) + second;
}

int stolen(job *body, void *context)
{
    return body(context);
}

void square_all(int *values, int count)
{
    if (count == 1) {
        *values *= *values;
        return;
    }
    struct square_all_frame left, right;
    square_all_fork(&left, values, count / 2);
    square_all_fork(&right, values + count / 2, count - count / 2);
    square_all_join(&right);
    square_all_join(&left);
}

struct counted *successor(struct counted *counted)
{
    struct counted *next = counted_new(counted_value(counted) + 1);
    counted_release(counted);
    return next;
}
