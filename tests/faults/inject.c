#include "inject.h"

#include "wrap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    MAX_SITES = 256
};

static struct shared {
    atomic_uint injected;
    atomic_bool mapped;
    _Atomic uintptr_t sites[MAX_SITES];
} * shared;

static struct fault fault;
static atomic_bool armed;
static atomic_uint requests;
static atomic_int unjoined;

void inject_reset(void)
{
    shared->injected = 0;
}

void inject_begin(struct fault chosen)
{
    fault = chosen;
    armed = true;
}

void inject_end(void)
{
    armed = false;
}

void inject_pause(bool paused)
{
    armed = !paused;
}

unsigned injected(void)
{
    return shared->injected;
}

bool task_pool_was_used(void)
{
    return shared->mapped;
}

int unjoined_threads(void)
{
    return unjoined;
}

void write_failed_sites(FILE *out)
{
    extern char file_start[] __asm__("__executable_start");
    for (size_t i = 0; i < MAX_SITES && shared->sites[i]; i++)
        (void)fprintf(out, "%#jx\n", (uintmax_t)(shared->sites[i] - 1 - (uintptr_t)file_start));
}

static bool fails(enum resource resource, const void *return_address)
{
    if (!armed || resource != fault.resource)
        return false;
    unsigned request = ++requests;
    if (fault.persistent ? request < fault.nth : request != fault.nth)
        return false;
    shared->injected++;
    for (size_t i = 0; i < MAX_SITES; i++) {
        uintptr_t site = (uintptr_t)return_address, seen = 0;
        if (atomic_compare_exchange_strong(&shared->sites[i], &seen, site) || seen == site)
            break;
    }
    errno = ENOMEM;
    return true;
}

#define FAILS(resource) fails(resource, __builtin_return_address(0))

WRAP(void *, malloc, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_malloc(size);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_calloc(count, size);
}

WRAP(void *, realloc, void *memory, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_realloc(memory, size);
}

WRAP(void *, aligned_alloc, size_t align, size_t size)
{
    return FAILS(MEMORY) ? NULL : real_aligned_alloc(align, size);
}

WRAP(char *, strdup, const char *text)
{
    return FAILS(MEMORY) ? NULL : real_strdup(text);
}

WRAP(void *, mmap, void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (armed && flags & MAP_PRIVATE && fd < 0)
        shared->mapped = true;
    return FAILS(MEMORY) ? MAP_FAILED : real_mmap(at, size, protection, flags, fd, offset);
}

/* These three allocate inside the C library. */
WRAP(FILE *, fopen, const char *path, const char *mode)
{
    return FAILS(MEMORY) ? NULL : real_fopen(path, mode);
}

WRAP(int, atexit, void (*handler)(void))
{
    return FAILS(MEMORY) ? -1 : real_atexit(handler);
}

WRAP(int, pthread_setspecific, pthread_key_t key, const void *value)
{
    return FAILS(MEMORY) ? ENOMEM : real_pthread_setspecific(key, value);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *argument)
{
    int error = FAILS(THREADS) ? EAGAIN : real_pthread_create(thread, attributes, run, argument);
    unjoined += !error;
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    int error = real_pthread_join(thread, result);
    unjoined -= !error;
    return error;
}

void inject_prepare(void)
{
    shared =
        real_mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        abort();
}
