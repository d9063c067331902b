#include "os/thread.h"

#include "os/machine.h"
#include "os/uncancellable.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    KERNEL_NAME_BYTES = 15
};

static sigset_t program_mask;

/* macOS takes only whole pages. The settings keep `wanted` far below SIZE_MAX. */
static size_t whole_stack(size_t wanted)
{
    size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN);
    return align_up((wanted > least ? wanted : least) + async__stack_overhead(),
                    (size_t)sysconf(_SC_PAGESIZE));
}

int async__thread_create(void *(*run)(void *), void *argument, size_t stack_size)
{
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    error = pthread_attr_setstacksize(&attributes, whole_stack(stack_size));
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
    UNCANCELLABLE;
    /* The last thread of a process runs the exit handlers, and so may meet itself here. */
    if (departed.present && !pthread_equal(departed.thread, pthread_self()))
        pthread_join(departed.thread, NULL);
}

void async__thread_remember_signals(void)
{
    pthread_sigmask(SIG_SETMASK, NULL, &program_mask);
}

const sigset_t *async__thread_usual_mask(void)
{
    return &program_mask;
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
    async__thread_rename(name);
}

const char *async__stack_middle(void)
{
    /* Not from the size that was asked for: thread-local variables are taken out of that. */
    const char *here = __builtin_frame_address(0);
    const char *bottom = async__stack_range().bottom;
    return bottom ? here - (here - bottom) / 2 : here;
}

void async__pin_object(const void *address)
{
    UNCANCELLABLE;
    /* The program itself needs no pin, and dlopen would search the disk for its name. */
    Dl_info object, program;
    if (!dladdr(address, &object) ||
        (dladdr(async__address_in_program(), &program) && program.dli_fbase == object.dli_fbase))
        return;
    void *handle = dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (handle)
        dlclose(handle);
}
