#include "helpers.h"

void three(void)
{
    used_by_others();
}
