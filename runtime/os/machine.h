/* Hints to the compiler and the processor. */
#ifndef ASYNCGEN_OS_MACHINE_H
#define ASYNCGEN_OS_MACHINE_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    APART = 128 /* keeps two fields out of each other's way, given adjacent-line prefetch */
};

/* What a tagged pointer points to has this alignment everywhere, so three bits are free. */
enum {
    TAGGED_ALIGN = 8
};

/*
 * A locked instruction on a word that straddles two cache lines is very slow, or is not atomic. On
 * i386, gcc still misaligns a struct whose only member is such a word, so the runtime has none.
 */
struct wide_atomic {
    char before;
    _Atomic uint64_t word;
};
_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2 && offsetof(struct wide_atomic, word) == 8,
               "64-bit atomics must be lock-free and aligned: for i386, use -march=i586 or later, "
               "and clang or gcc 11 or later");

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define OUT_OF_LINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/*
 * The initial-exec model is the quickest, but glibc has room for only a little of it in libraries
 * that dlopen loads, and musl has none. So only the shared library uses it: a process may hold many
 * copies of the static one. In sanitized builds, gcc's null checks test a flag that the linker's
 * rewriting of this model loses.
 */
#if defined(ASYNC_SHARED_LIBRARY) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

/* For a value that publishes nothing else: a statistic, a hint, or a field that a lock orders. */
#define LOAD_RELAXED(atomic) atomic_load_explicit(atomic, memory_order_relaxed)
#define STORE_RELAXED(atomic, value) atomic_store_explicit(atomic, value, memory_order_relaxed)

static inline size_t align_up(size_t size, size_t align)
{
    return (size + align - 1) & ~(align - 1);
}

static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || (defined(__ARM_ARCH) && __ARM_ARCH >= 7)
    __asm__ volatile("yield");
#endif
}

static inline void prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    /* The builtin gives a read prefetch unless the build names a processor. */
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

#endif
