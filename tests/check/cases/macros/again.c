#include "mail.impl.h"

void again(void)
{
#include "steps.inc"
}
