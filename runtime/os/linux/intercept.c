#include "os/linux/intercept.h"

static exit_listener *current;

void async__intercept_exit(exit_listener *listener)
{
    current = listener;
}

void async__before_exit(int status, bool main_has_returned)
{
    if (current)
        current(status, main_has_returned);
}
