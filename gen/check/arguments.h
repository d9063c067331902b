/* Turning a compiler's arguments, gcc's included, into flags that libclang can parse with. */
#ifndef GEN_CHECK_ARGUMENTS_H
#define GEN_CHECK_ARGUMENTS_H

#include "base/memory.h"
#include "read/flags.h"

/* Drops the names of sources, and the flags that only affect the compiler's output. */
struct flags parsing_flags(struct list arguments);

/* Whether a path is named as a C or C++ source is. */
bool is_source_name(const char *path);

#endif
