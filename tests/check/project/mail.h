#include <asyncgen/async.h>

ASYNC void send_mail(const char *to);
ASYNC ASYNC_FUTURE(int) fetch(int id);
ASYNC int count_words(const char *path);
ASYNC void fill(ASYNC_BORROW int *cell);
ASYNC_ON("forks") long fib(int n);

ASYNC_BEGIN("default")
void flush_queue(void);
void close_box(int *box ASYNC_STATIC);
ASYNC_END

void unmarked(void);

#define SEND_TWICE(to) (send_mail(to), send_mail(to))
#define NOTIFY() SEND_TWICE("root")
