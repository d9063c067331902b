/* Names that generated code would like for itself. */
#include <asyncgen/async.h>

extern int call, frame, length, slot, delay, value;
typedef int result;
struct input {
    int id;
};
enum {
    schedule
};

void drop(struct input *item);
ASYNC result crowded(struct input item, ASYNC_COPY(length) const int *values,
                     ASYNC_OWN(drop) struct input *owned, int value);
ASYNC_ON("forks") result crowded_fork(int id);
