#include "os/native.h"

#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

const clockid_t async__rough_clock = CLOCK_MONOTONIC_COARSE;

static size_t thread_local_bytes;

int async__thread_id(void)
{
    return (int)syscall(SYS_gettid);
}

bool async__thread_is_main(void)
{
    return async__thread_id() == getpid();
}

void async__thread_rename(const char *name)
{
    pthread_setname_np(pthread_self(), name);
}

struct stack_range async__stack_range(void)
{
    pthread_attr_t attributes;
    struct stack_range stack = {0};
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return stack;
    pthread_attr_getstack(&attributes, &stack.bottom, &stack.size);
    pthread_attr_destroy(&attributes);
    return stack;
}

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            thread_local_bytes += object->dlpi_phdr[i].p_memsz + 2 * object->dlpi_phdr[i].p_align;
    return 0;
}

/* glibc takes the thread-local variables of the program and its libraries out of each stack. */
__attribute__((constructor(101))) static void set_up(void)
{
    dl_iterate_phdr(add_thread_locals, NULL);
}

size_t async__stack_overhead(void)
{
    return thread_local_bytes;
}

void async__before_exit_handlers(void (*callback)(void *unused))
{
#ifdef __GLIBC__
    extern int at_thread_exit(void (*destructor)(void *), void *object,
                              void *owner) __asm__("__cxa_thread_atexit_impl");
    at_thread_exit(callback, NULL, &thread_local_bytes);
#else
    (void)callback;
#endif
}

const char *async__program_name(void)
{
    return program_invocation_short_name;
}

bool async__program_path(char *path, size_t size)
{
    return readlink("/proc/self/exe", path, size - 1) > 0;
}

static const void *address_from_kernel(unsigned long type)
{
    return (const void *)getauxval(type); /* NOLINT(performance-no-int-to-ptr) */
}

const void *async__address_in_program(void)
{
    return address_from_kernel(AT_PHDR);
}

char **async__trusted_environment(void)
{
    return getauxval(AT_SECURE) ? NULL : environ;
}

/* The C library makes its stack canary of the same bytes. */
void async__process_secret(uint64_t secret[2])
{
    memcpy(secret, address_from_kernel(AT_RANDOM), 2 * sizeof *secret);
}

bool async__open_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
}

size_t async__allocated_size(void *memory)
{
    return malloc_usable_size(memory);
}

extern void leak_checker(void) __asm__("__lsan_do_leak_check")
    __attribute__((weak, visibility("default")));

bool async__has_leak_checker(void)
{
    return leak_checker != NULL;
}
