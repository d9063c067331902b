#include <stdarg.h>
#include <stdlib.h>

#include "mail.impl.h"

#include "mail.async.h"
#include "mail.h"
#include "store.async.h"

#define TYPE_OF_FIB __typeof__(fib(1))
#define SAME_TYPE(value, name) __typeof__(value) name

typedef TYPE_OF_FIB number;
typedef __typeof__(send_mail) sender;
static __typeof__(&send_mail) chosen = send_mail_direct;
static __typeof__(count_words("a")) total;
_Static_assert(sizeof count_words("a") == sizeof(int), "");
enum { WIDTH = sizeof(&send_mail) };
struct holder {
    __typeof__(fetch(1)) future;
};

void send_mail(const char *to)
{
    async_release(send_mail_async(to));
    async_release(count_words_then_run(fetch_async(1), to));
    flush_queue_direct();
    atexit(flush_queue_direct);
    total = count_words_direct(to);
    store_save(1);
    atexit(store_sync);
    unmarked();
    /* flush_queue(); */
    (void)"flush_queue()";
#if 0
    flush_queue();
#endif
}

long fib(int n)
{
    struct fib_frame frame;
    fib_fork(&frame, n - 1);
    return fib_direct(n - 2) + fib_join(&frame);
}

static __typeof__(fib(1)) unevaluated(__typeof__(fib(1)) n, va_list more)
{
    (void)flush_queue;
    n += (long)sizeof(fib(1)) + (long)__alignof__(fib(1));
    n += (__typeof__(fib(1)))n + (__typeof__(fib(1))){1};
    n += __builtin_types_compatible_p(__typeof__(fib(1)), long);
    n += __builtin_constant_p(fib(1));
    n += va_arg(more, __typeof__(fib(1)));
    n += _Generic(fib(1), long: 1, default: fetch(1));
    ASYNC_FUTURE(__typeof__(fib(1))) future = fib_async(1);
    __typeof__(fib(1)) values[n];
    SAME_TYPE(fib(1), copy) = (TYPE_OF_FIB)n + (TYPE_OF_FIB){0};
    return n + async_take(future, values);
}

static void shadows(void (*flush_queue)(void))
{
    struct {
        void (*send_mail)(const char *);
    } box = {.send_mail = chosen};
    int fetch = 0;
    flush_queue();
    box.send_mail("a");
    fetch++;
}
