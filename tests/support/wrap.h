/* Standing in for a library function, with the linker's --wrap=NAME. */
#ifndef TESTS_WRAP_H
#define TESTS_WRAP_H

/* Declares real_NAME, and begins the definition of what stands in for it. */
#define WRAP(Result, name, ...)                                  \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name);    \
    Result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    Result wrapped_##name(__VA_ARGS__)

#endif
