#include "mail.async.h"

namespace other {
int count_words(const char *path);
}
int count_words(int overload);

template <class T> int count(T path)
{
    return fib(path); /* 12 no-proxy */
}

struct Counter {
    decltype(count_words("a")) total;
    int first = count_words("a"); /* 17 no-proxy */
    Counter() : total(count_words("b")) {} /* 23 no-proxy */
    void fill(int *);
    int run()
    {
        fill(&total);
        send_mail("a");
        auto later = [] { return ::count_words("c"); }; /* 36 no-proxy */
        return other::count_words("d") + count_words(1) + later() + noexcept(fib(1));
    }
};
