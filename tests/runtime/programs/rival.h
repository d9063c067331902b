/* Stands for a library that was generated with settings of its own. */
#ifndef TESTS_RIVAL_H
#define TESTS_RIVAL_H

#include <asyncgen/async.h>

ASYNC_ON("library") int triple(int value);

#endif
