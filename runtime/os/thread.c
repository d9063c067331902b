#include "os/thread.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From the kernel's ABI; musl ships no linux/membarrier.h. */
enum {
    MEMBARRIER_PRIVATE_EXPEDITED = 1 << 3,
    MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 1 << 4
};
enum {
    KERNEL_NAME_BYTES = 15
};

static sigset_t program_mask;

int async__thread_start(void *(*run)(void *), void *argument, size_t stack_size)
{
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN);
    error = pthread_attr_setstacksize(&attributes, stack_size > least ? stack_size : least);
    if (!error) {
        sigset_t all, before;
        pthread_t thread;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        error = pthread_create(&thread, &attributes, run, argument);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    pthread_attr_destroy(&attributes);
    return error;
}

struct departed async__thread_depart(struct departed *last)
{
    struct departed before = *last;
    *last = (struct departed){pthread_self(), true};
    return before;
}

void async__thread_join(struct departed departed)
{
    /* The last thread of a process runs the exit handlers, and so may meet itself here. */
    if (departed.present && !pthread_equal(departed.thread, pthread_self()))
        pthread_join(departed.thread, NULL);
}

void async__thread_remember_signals(void)
{
    pthread_sigmask(SIG_SETMASK, NULL, &program_mask);
}

void async__thread_unblock(void)
{
    pthread_sigmask(SIG_SETMASK, &program_mask, NULL);
}

void async__thread_set_name(const char *prefix, unsigned number)
{
    char digits[KERNEL_NAME_BYTES + 1] = "", name[KERNEL_NAME_BYTES + 1];
    if (number)
        (void)snprintf(digits, sizeof digits, "%u", number);
    size_t kept = strnlen(prefix, KERNEL_NAME_BYTES - strlen(digits));
    while (kept > 0 && ((unsigned char)prefix[kept] & 0xC0) == 0x80)
        kept--; /* not in the middle of a UTF-8 character */
    memcpy(name, prefix, kept);
    memcpy(name + kept, digits, strlen(digits) + 1);
    pthread_setname_np(pthread_self(), name);
}

int async__thread_id(void)
{
    return (int)syscall(SYS_gettid);
}

bool async__thread_waits_for_lock(int id)
{
    /* proc(5): the number of the system call that the thread is in, and then its arguments. */
    char text[256];
    (void)snprintf(text, sizeof text, "/proc/self/task/%d/syscall", id);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    char *rest = fgets(text, sizeof text, file);
    (void)fclose(file);
    if (!rest || strtol(rest, &rest, 10) != SYS_futex)
        return false;
    enum {
        OPERATION = 1,
        TIMEOUT = 3,
        PRIVATE_FLAG = 128
    };
    unsigned long long arguments[TIMEOUT + 1];
    for (int i = 0; i <= TIMEOUT; i++)
        arguments[i] = strtoull(rest, &rest, 16);
    /* glibc's pthread_join waits on a futex too, but not on a private one. */
    return arguments[OPERATION] & PRIVATE_FLAG && arguments[TIMEOUT] == 0;
}

const char *async__stack_middle(void)
{
    /* Not from the size that was asked for: thread-local variables are taken out of that. */
    const char *here = __builtin_frame_address(0);
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return here;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    return here - (here - (const char *)bottom) / 2;
}

bool async__barrier_prepare(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

bool async__barrier(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void async__pin_object(const void *address)
{
    /* The program itself needs no pin, and dlopen would search the disk for its name. */
    const void *in_program =
        (const void *)getauxval(AT_PHDR); /* NOLINT(performance-no-int-to-ptr) */
    Dl_info object, program;
    if (!dladdr(address, &object) ||
        (dladdr(in_program, &program) && program.dli_fbase == object.dli_fbase))
        return;
    void *handle = dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (handle)
        dlclose(handle);
}
