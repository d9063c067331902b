#include "os/libc_locks.h"

#include <stdio.h>

#ifdef __GLIBC__
#include "os/clock.h"
#include "os/machine.h"
#include "os/park.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>

enum {
    FREE,
    LOCKED,
    CONTENDED
};

struct libc_lock {
    _Atomic uint32_t state; /* a private futex */
    atomic_int depth;
    _Atomic pthread_t owner;
};

static bool is_own(struct libc_lock *lock)
{
    return pthread_equal(atomic_load(&lock->owner), pthread_self());
}

/* Not what stdout and stderr point to at exit, which may be streams that the program has freed. */
void async__unlock_standard_streams(void)
{
    extern struct _IO_FILE output __asm__("_IO_2_1_stdout_"), errors __asm__("_IO_2_1_stderr_");
    while (is_own(output._lock))
        funlockfile(&output);
    while (is_own(errors._lock))
        funlockfile(&errors);
}

struct search {
    struct libc_lock *found;
    size_t matches;
};

/* This reads data that other threads are using, so ThreadSanitizer must not see it. */
__attribute__((no_sanitize("thread"))) static void search_memory(struct search *search,
                                                                 uintptr_t start, size_t size)
{
    const pthread_t self = pthread_self();
    const size_t step = _Alignof(struct libc_lock);
    for (uintptr_t at = (start + step - 1) / step * step;
         at + sizeof(struct libc_lock) <= start + size; at += step) {
        struct libc_lock *lock = (struct libc_lock *)at; /* NOLINT(performance-no-int-to-ptr) */
        if (*(const volatile pthread_t *)&lock->owner != self || atomic_load(&lock->depth) != 1)
            continue;
        uint32_t state = atomic_load(&lock->state);
        if (state == LOCKED || state == CONTENDED) {
            search->found = lock;
            search->matches++;
        }
    }
}

static bool is_libc(const struct dl_phdr_info *object)
{
    uintptr_t version = (uintptr_t)gnu_get_libc_version() - object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && version - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int search_object(struct dl_phdr_info *object, size_t size, void *search)
{
    (void)size;
    /* An object with no name is a static program, whose own data could look like a lock. */
    if (!object->dlpi_name[0] || !is_libc(object))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            search_memory(search, object->dlpi_addr + segment->p_vaddr, segment->p_memsz);
    }
    return 1;
}

/* The lock has no public name. It is the only one in glibc's data that this thread now holds. */
struct libc_lock *async__exit_lock_release(void)
{
    struct search search = {0};
    dl_iterate_phdr(search_object, &search);
    if (search.matches != 1)
        return NULL;
    struct libc_lock *lock = search.found;
    atomic_store(&lock->depth, 0);
    atomic_store(&lock->owner, 0);
    if (atomic_exchange(&lock->state, FREE) == CONTENDED)
        async__unpark(&lock->state);
    return lock;
}

void async__exit_lock_retake(struct libc_lock *lock)
{
    if (!lock)
        return;
    while (atomic_exchange(&lock->state, CONTENDED) != FREE)
        async__park(&lock->state, CONTENDED, NEVER);
    atomic_store(&lock->owner, pthread_self());
    atomic_store(&lock->depth, 1);
}
#else
void async__unlock_standard_streams(void)
{
}

struct libc_lock *async__exit_lock_release(void)
{
    return NULL;
}

void async__exit_lock_retake(struct libc_lock *lock)
{
    (void)lock;
}
#endif
