/*
 * What every system can do, but POSIX has no name for. Both back ends use this, and native/ has one
 * file for each system, and elf.c for what Linux and FreeBSD share.
 */
#ifndef ASYNCGEN_OS_NATIVE_H
#define ASYNCGEN_OS_NATIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number by which the system's tools know the calling thread. It is never 0. */
int async__thread_id(void);
/* In the child of a fork, that is the thread which forked. */
bool async__thread_is_main(void);
/* Gives the calling thread a name of up to 15 bytes. */
void async__thread_rename(const char *name);

struct stack_range {
    void *bottom; /* its lowest address */
    size_t size;
};

/* The stack that the calling thread was started with. Its size is 0 if that is not known. */
struct stack_range async__stack_range(void);
/* How much of each new thread's stack the C library takes for thread-local variables. */
size_t async__stack_overhead(void);

/*
 * Has `callback` run when this thread ends, or if it calls exit, before any exit handler. That is
 * when C++ destroys its thread_local objects. With musl it does nothing.
 */
void async__before_exit_handlers(void (*callback)(void *unused));

const char *async__program_name(void);
#ifdef __ELF__
/* Writes the path of the program's file into a zeroed buffer. False if it is not known. */
bool async__program_path(char *path, size_t size);
#endif
/* An address in the program itself, and not in a shared library. */
const void *async__address_in_program(void);
/* Changes whenever a library is unloaded, after which another may be given its addresses. */
uint32_t async__library_unloads(void);
/* The environment, or NULL in a set-uid or set-gid program. */
char **async__trusted_environment(void);
/* Random bits, which must be hashed before they are used. This never blocks or fails. */
void async__process_secret(uint64_t secret[2]);

/* Both ends are non-blocking and close-on-exec. Returns false with errno set. */
bool async__open_pipe(int ends[2]);

/* How many bytes the memory from malloc really has. */
size_t async__allocated_size(void *memory);
/* Whether the program was linked with AddressSanitizer or LeakSanitizer. */
bool async__has_leak_checker(void);

#endif
