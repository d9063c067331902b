#include "os/native.h"

#include "os/clock.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <malloc/malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* The approximate clocks of macOS drift away from the monotonic one. */
const clockid_t async__rough_clock = CLOCK_MONOTONIC;

/* The system's numbers have 64 bits, and count up from 1. */
int async__thread_id(void)
{
    uint64_t id = 1;
    pthread_threadid_np(NULL, &id);
    return (int)((id - 1) % INT32_MAX + 1);
}

bool async__thread_is_main(void)
{
    return pthread_main_np() == 1;
}

void async__thread_rename(const char *name)
{
    pthread_setname_np(name);
}

struct stack_range async__stack_range(void)
{
    char *top = pthread_get_stackaddr_np(pthread_self());
    size_t size = pthread_get_stacksize_np(pthread_self());
    return (struct stack_range){top - size, size};
}

size_t async__stack_overhead(void)
{
    return 0;
}

void async__before_exit_handlers(void (*callback)(void *unused))
{
    extern void at_thread_exit(void (*destructor)(void *), void *object) __asm__("__tlv_atexit");
    at_thread_exit(callback, NULL);
}

const char *async__program_name(void)
{
    return getprogname();
}

const void *async__address_in_program(void)
{
    return _NSGetMachExecuteHeader();
}

static _Atomic uint32_t unloads;

static void count_unload(const struct mach_header *image, intptr_t slide)
{
    (void)image, (void)slide;
    atomic_fetch_add(&unloads, 1);
}

static void start_counting(void)
{
    _dyld_register_func_for_remove_image(count_unload);
}

uint32_t async__library_unloads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_counting);
    return atomic_load(&unloads);
}

char **async__trusted_environment(void)
{
    return issetugid() ? NULL : *_NSGetEnviron();
}

void async__process_secret(uint64_t secret[2])
{
    arc4random_buf(secret, 2 * sizeof *secret);
}

/* macOS has no pipe2, so a program that another thread starts just now may inherit the ends. */
bool async__open_pipe(int ends[2])
{
    if (pipe(ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        (void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        (void)fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    return true;
}

size_t async__allocated_size(void *memory)
{
    return malloc_size(memory);
}

/* Mach-O allows no weak reference to a symbol that is absent at link time. */
bool async__has_leak_checker(void)
{
    return dlsym(RTLD_DEFAULT, "__lsan_do_leak_check") != NULL;
}
