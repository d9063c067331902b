/* A program that only submits. It exits with the sum that a worker gives it. */
#include "submitted.async.h"

int main(void)
{
    int sum = 0;
    note(5);
    return async_take(add_async(20, 22), &sum) ? 1 : sum;
}
