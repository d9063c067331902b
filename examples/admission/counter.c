#include "counter.impl.h"

void serve(ASYNC_FUTURE(void) opening)
{
    int error = async_take(opening, NULL);
    if (error)
        async_fail(error, "the counter never opened");
}
