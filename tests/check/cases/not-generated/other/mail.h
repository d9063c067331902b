/* The stubs on the include path are those of another mail.h. */
#include <asyncgen/async.h>

ASYNC void post(void); /* 12 not-generated */
