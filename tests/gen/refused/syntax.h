#include <stddef.h>

ASYNC void forgot_include(void); // unknown type name 'ASYNC' | #include <asyncgen/async.h>
#include <asyncgen/async.h>
ASYNC_BEGIN(io) // expected | in double quotes
#include "missing.h" // 'missing.h' file not found | -I
