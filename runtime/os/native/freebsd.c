#include "os/native.h"

#include "os/clock.h"

#include <fcntl.h>
#include <link.h>
#include <malloc_np.h>
#include <pthread.h>
#include <pthread_np.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

const clockid_t async__rough_clock = CLOCK_MONOTONIC_FAST;

int async__thread_id(void)
{
    return pthread_getthreadid_np();
}

/* It gives -1 before the thread library has started, when there can be no other thread. */
bool async__thread_is_main(void)
{
    return pthread_main_np() != 0;
}

void async__thread_rename(const char *name)
{
    pthread_set_name_np(pthread_self(), name);
}

struct stack_range async__stack_range(void)
{
    pthread_attr_t attributes;
    struct stack_range stack = {0};
    if (pthread_attr_init(&attributes) != 0)
        return stack;
    if (pthread_attr_get_np(pthread_self(), &attributes) == 0)
        pthread_attr_getstack(&attributes, &stack.bottom, &stack.size);
    pthread_attr_destroy(&attributes);
    return stack;
}

size_t async__stack_overhead(void)
{
    return 0;
}

void async__before_exit_handlers(void (*callback)(void *unused))
{
    extern int at_thread_exit(void (*destructor)(void *), void *object,
                              void *owner) __asm__("__cxa_thread_atexit_impl");
    static char in_this_library;
    at_thread_exit(callback, NULL, &in_this_library);
}

const char *async__program_name(void)
{
    return getprogname();
}

bool async__program_path(char *path, size_t size)
{
    return elf_aux_info(AT_EXECPATH, path, (int)size) == 0;
}

static int note_first_object(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    *(const void **)address = object->dlpi_phdr;
    return 1;
}

const void *async__address_in_program(void)
{
    const void *address = NULL;
    dl_iterate_phdr(note_first_object, &address);
    return address;
}

/* The program defines `environ`. A weak reference lets a library be linked with -z defs. */
char **async__trusted_environment(void)
{
    extern char **environ __attribute__((weak, visibility("default")));
    return issetugid() ? NULL : environ;
}

void async__process_secret(uint64_t secret[2])
{
    arc4random_buf(secret, 2 * sizeof *secret);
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
