/* Some of the suite's functions, for a program that is built without their bodies. */
#include <asyncgen/async.h>

ASYNC_ON("jobs") void note(int value);
ASYNC_ON("jobs") int add(int first, int second);
