#include "library.h"

int tidy(void)
{
    vendor_step(1);
    return remove("a");
}
