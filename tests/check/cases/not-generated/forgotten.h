#include <asyncgen/async.h>

ASYNC void first(void); /* 12 not-generated */
ASYNC int second(void);
