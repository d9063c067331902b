#include <asyncgen/async.h>

#define store_sync store_sync64

ASYNC void store_save(int id);
ASYNC void store_sync(void);
