/* Standing in for a library function, with the linker's --wrap=NAME. */
#ifndef TESTS_WRAP_H
#define TESTS_WRAP_H

#include <stdint.h> /* for __GLIBC__ */

/* On a 32-bit machine, glibc has other symbols for functions with 64-bit offsets or times. */
#if defined(__GLIBC__) && defined(_TIME_BITS)
#define RENAMED_mmap , "mmap64"
#define RENAMED_fopen , "fopen64"
#define RENAMED_clock_gettime , "__clock_gettime64"
#define RENAMED_pthread_cond_timedwait , "__pthread_cond_timedwait64"
#endif
#define SYMBOL_OF(name) SECOND_OF(RENAMED_##name, #name, )
#define SECOND_OF(...) SECOND_ARGUMENT(__VA_ARGS__)
#define SECOND_ARGUMENT(first, second, ...) second

/* Declares real_NAME, and begins the definition of what stands in for it. */
#define WRAP(Result, name, ...)                                            \
    Result real_##name(__VA_ARGS__) __asm__("__real_" SYMBOL_OF(name));    \
    Result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" SYMBOL_OF(name)); \
    Result wrapped_##name(__VA_ARGS__)

#endif
