#include <asyncgen/async.h>
#include <stdio.h>

ASYNC int remove(const char *path);
