#include <asyncgen/async.h>
#include <stdio.h>

ASYNC int remove(ASYNC_STRING const char *path);
