/* Acts as a thread that is held up in async_executor_stop. */
#ifndef TESTS_HALF_STOP_H
#define TESTS_HALF_STOP_H

#include <asyncgen/async.h>

/* Takes the first step of a stop, which the running bodies can see, and no other. */
void half_stop(async_executor *executor);

#endif
