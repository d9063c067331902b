/* The arguments that libclang reads a header or a source with. */
#ifndef GEN_READ_FLAGS_H
#define GEN_READ_FLAGS_H

#include <stddef.h>

struct flags {
    const char *const *items;
    size_t count;
};

#endif
