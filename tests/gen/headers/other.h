/* A marked header that shapes.h includes. */
#pragma once
#include <asyncgen/async.h>

ASYNC void from_other_header(int value);
