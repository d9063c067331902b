#include "forgotten.h"

int call(void)
{
    first();
    return second();
}
