/* For a program's own tests. */
#ifndef ASYNCGEN_TESTING_H
#define ASYNCGEN_TESTING_H

#include <asyncgen/typed.h>

/*
 * async_replace(f, double): from now on, each submitted call of the marked function `f` runs
 * `double` in place of its body, even if it was already queued. NULL restores the body. f_direct
 * and plain calls that bypass the proxy still run the body, so a double may call f_direct.
 *
 * `f` is the name that its stubs begin with, and its .async.h must be included. `double` must have
 * f's type, and it owns or borrows its arguments as the body does. Returns the previous double, or
 * NULL. It never blocks or fails, and any thread may use it. It does not wait for a run that has
 * begun.
 */
#ifdef __cplusplus
#define async_replace(f, ...) f##__replace(__VA_ARGS__)
#else
/* Some compilers only warn of a wrong pointer. The conditional gives NULL the expected type. */
#define async_replace(f, ...)                                                                  \
    __extension__({                                                                            \
        ASYNC__ASSERT(__builtin_classify_type(__VA_ARGS__) != 1 &&                             \
                          ASYNC__SAME(__typeof__(1 ? (__VA_ARGS__) : f##__replace(0)),         \
                                      __typeof__(f##__replace(0))),                            \
                      "asyncgen: the double must be NULL or a function with the type of " #f); \
        f##__replace(__VA_ARGS__);                                                             \
    })
#endif

#endif
