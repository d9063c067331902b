/* Dependencies in Make's syntax, which Ninja and CMake also read. */
#ifndef GEN_OUTPUT_DEPFILE_H
#define GEN_OUTPUT_DEPFILE_H

#include "base/memory.h"

/* Both are lists of paths. Each input also gets an empty rule, so that deleting it is no error. */
struct text depfile_text(const struct list *targets, const struct list *inputs);

#endif
