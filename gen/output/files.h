/* Writing a set of files: all of them, or none. */
#ifndef GEN_OUTPUT_FILES_H
#define GEN_OUTPUT_FILES_H

#include "base/memory.h"

#include <stdbool.h>

struct output {
    const char *path;
    struct text contents;
    bool is_stamp; /* it is written even if it would not change */
};

/*
 * Writes a list of struct output, making folders as needed. No file is replaced until all have been
 * written in full beside their places, and they are replaced in order. A file that already has its
 * contents is left alone, so that nothing is rebuilt for it. False, having reported why, on
 * failure.
 */
bool write_outputs(const struct list *outputs);

#endif
